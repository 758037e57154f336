#include "campaign/night.h"

#include <atomic>

#include "util/interrupt.h"
#include "util/parallel.h"

namespace fraglab {

bool RunRounds(const std::vector<Slot>& slots, const Shift& shift, const SlotTrial& run,
               Ledger& ledger) {
  const Stopwatch clock;
  std::atomic<bool> spent = false;
  const auto take_turn = [&](size_t job) {
    const size_t round = job / slots.size();
    const Slot& slot = slots[job % slots.size()];
    // A slot moves on by one shard each round, so that no variant is tied to one machine.
    if (spent || (job % slots.size() + round) % shift.night.shards != shift.night.shard - 1) {
      return;
    }
    ThrowIfInterrupted();
    RunSlot(slot, {job, round + 1, shift.seed, shift.program},
            [&](const Trial& plan, const Scenario& scenario) {
              if (const std::optional<Outcome> known = ledger.Find(plan.id)) {
                return *known;
              }
              if (plan.probe <= 1 && shift.budget && clock.Elapsed() >= *shift.budget) {
                spent = true;
                return Outcome::kNotExercised;  // ends a search
              }
              const Trial trial = run(slot, plan, scenario);
              ledger.Add(trial);
              return trial.outcome;
            });
  };
  RunParallel(slots.size() * shift.night.rounds, take_turn, shift.jobs);
  return spent;
}

}  // namespace fraglab
