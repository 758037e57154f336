// Runs for tests, written in a short notation or drawn at random.
#pragma once

#include <map>
#include <random>
#include <string>

#include "result/run.h"
#include "verdict/verdict.h"

namespace fraglab {

using Expectations = std::map<std::string, Outcome>;

inline Expectations ExpectAFix() {
  return {{"stock", Outcome::kCorrupt}, {"patched", Outcome::kClean}};
}

// In the order of Outcome: clean, corrupt (a hole), stalled, crashed, not exercised,
// error. The last is a clean trial in which the pressure was not shown.
inline constexpr std::string_view kLetters = ".hsXnE?";

// A judged run of one scenario that planned two trials a variant, with a letter a trial.
inline Run RunOf(const std::map<std::string, std::string>& trials,
                 const Expectations& expect = ExpectAFix()) {
  Run run{.complete = true, .scenarios = {{.name = "demo", .expect = expect, .planned_trials = 2}}};
  for (const auto& [variant, letters] : trials) {
    run.variants.push_back({.name = variant,
                            .role = variant == "stock"     ? VariantRole::kBaseline
                                    : variant == "patched" ? VariantRole::kCandidate
                                                           : VariantRole::kControl});
    for (const char letter : letters) {
      run.trials.push_back(
          {.id = "t" + std::to_string(run.trials.size()),
           .scenario = "demo",
           .variant = variant,
           .outcome = static_cast<Outcome>(letter == '?' ? 0 : kLetters.find(letter)),
           .lost_bytes = letter == 'h' ? 4096U : 0U,
           .allocation_failures = 3,
           .pressure = {.order = 4, .exhausted = letter != '?'}});
    }
  }
  Judge(run);
  return run;
}

// Mostly the `usual` letter, so that green runs and near misses are both common.
inline std::string RandomLetters(std::mt19937& random, char usual) {
  std::string letters(random() % 4 == 0 ? random() % 4 : 2, usual);
  for (char& letter : letters) {
    if (random() % 3 == 0) {
      letter = kLetters[random() % kLetters.size()];
    }
  }
  return letters;
}

}  // namespace fraglab
