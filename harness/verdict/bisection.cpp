#include "verdict/bisection.h"

#include <fmt/format.h>

#include <algorithm>

#include "result/names.h"
#include "util/text.h"

namespace fraglab {
namespace {

uint64_t Count(const std::vector<Trial>& trials, Outcome outcome) {
  return std::ranges::count(trials, outcome, &Trial::outcome);
}

}  // namespace

bool Bisection::Decided(const std::vector<Trial>& trials) const {
  const uint64_t clean = Count(trials, Outcome::kClean);
  return clean >= clean_needed || clean + Count(trials, Outcome::kNotExercised) < trials.size();
}

Judgement Bisection::Judge(const std::vector<Trial>& trials) const {
  const auto told = [](const Trial& trial) {
    return fmt::format("{}: {}: {}", trial.id, Name(trial.outcome), trial.reason);
  };
  for (const Trial& trial : trials) {
    if (bad.contains(trial.outcome)) {
      return {ExitCode::kFinding, "bad", told(trial)};
    }
  }
  for (const Trial& trial : trials) {
    if (trial.outcome == Outcome::kError) {
      return {ExitCode::kBisectAbort, "abort", told(trial)};
    }
    // Another bug may hide the one that is looked for.
    if (trial.outcome != Outcome::kClean && trial.outcome != Outcome::kNotExercised) {
      return {ExitCode::kBisectSkip, "skip", told(trial)};
    }
  }
  const uint64_t clean = Count(trials, Outcome::kClean);
  if (clean < clean_needed) {
    return {
        ExitCode::kBisectSkip, "skip",
        fmt::format("the fault fired in only {} of {}", clean, Counted(trials.size(), "trial"))};
  }
  return {ExitCode::kOk, "good", Counted(clean, "clean trial")};
}

}  // namespace fraglab
