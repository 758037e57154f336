#include "report/night_notes.h"

#include <fmt/format.h>

#include "util/text.h"

namespace fraglab {

std::vector<std::string> NightNotes(const Run& run) {
  const Night& night = run.night;
  if (night.plan.empty()) {
    return {};
  }
  uint64_t repeated = 0;
  uint64_t spoiled = 0;
  for (const Trial& trial : run.trials) {
    repeated += trial.rig_errors.size();
    spoiled += trial.outcome == Outcome::kError ? 1 : 0;
  }
  std::vector<std::string> notes = {
      fmt::format("Plan {}: {}; {} repeated after a harness error, and {} ended by one.",
                  night.plan, Counted(run.trials.size(), "trial"), repeated, spoiled)};
  if (night.shards > 1) {
    notes.push_back(
        fmt::format("This is shard {} of {}, and its verdicts are of its own trials alone.",
                    night.shard, night.shards));
  }
  if (night.budget_spent && !std::ranges::all_of(run.scenarios, &ScenarioResult::IsHunt)) {
    notes.push_back(fmt::format("The budget was spent before the end of the plan's {}.",
                                Counted(night.rounds, "round")));
  }
  for (const auto& [name, reason] : night.skipped) {
    notes.push_back(fmt::format("Skipped {}: {}.", name, reason));
  }
  return notes;
}

}  // namespace fraglab
