#include "verdict/bisection.h"

#include <fmt/format.h>

#include <algorithm>

#include "result/names.h"
#include "util/text.h"

namespace fraglab {
namespace {

// A failure without its evidence may be a busy host's doing, and marks no commit bad. If it is only
// a pause, other trials may still show the commit good.
Outcome Counting(const Trial& trial) {
  return trial.outcome == Outcome::kStalled && !trial.calls.close.empty() &&
                 !trial.missing_evidence.empty()
             ? Outcome::kNotExercised
             : trial.outcome;
}

uint64_t Count(const std::vector<Trial>& trials, Outcome outcome) {
  return std::ranges::count(trials, outcome, Counting);
}

}  // namespace

bool Bisection::IsBad(const Trial& trial) const {
  return std::ranges::any_of(bad, [&](Outcome outcome) {
    // The first of a trial's findings may be graver, as a warning is than the loss that follows it.
    const bool shown =
        trial.outcome == outcome || (trial.outcome == Outcome::kCrashed &&
                                     outcome == Outcome::kCorrupt && trial.Shows(outcome));
    return shown && (outcome == Outcome::kCrashed || trial.missing_evidence.empty());
  });
}

bool Bisection::Decided(const std::vector<Trial>& trials) const {
  const uint64_t clean = Count(trials, Outcome::kClean);
  return clean >= clean_needed || clean + Count(trials, Outcome::kNotExercised) < trials.size();
}

Judgement Bisection::Judge(const std::vector<Trial>& trials) const {
  const auto told = [](const Trial& trial) {
    return fmt::format("{}: {}: {}{}", trial.id, Name(trial.outcome), trial.reason,
                       trial.missing_evidence.empty() ? "" : ", but " + trial.missing_evidence);
  };
  for (const Trial& trial : trials) {
    if (IsBad(trial)) {
      return {ExitCode::kFinding, "bad", told(trial)};
    }
  }
  for (const Trial& trial : trials) {
    if (trial.outcome == Outcome::kError) {
      return {ExitCode::kBisectAbort, "abort", told(trial)};
    }
    // Another bug may hide the one that is looked for.
    if (trial.outcome != Outcome::kClean && Counting(trial) != Outcome::kNotExercised) {
      return {ExitCode::kBisectSkip, "skip", told(trial)};
    }
  }
  const uint64_t clean = Count(trials, Outcome::kClean);
  if (clean < clean_needed) {
    return {ExitCode::kBisectSkip, "skip",
            fmt::format("the pressure or fault took effect in only {} of {}", clean,
                        Counted(trials.size(), "trial"))};
  }
  const auto pauses = std::ranges::count(trials, Outcome::kStalled, &Trial::outcome);
  return {ExitCode::kOk, "good",
          Counted(clean, "clean trial") + (pauses == 0 ? ""
                                                       : fmt::format(", beside {} without evidence",
                                                                     Counted(pauses, "stall")))};
}

}  // namespace fraglab
