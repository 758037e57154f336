#include "campaign/agenda.h"

#include <fmt/format.h>

#include "campaign/attempt.h"
#include "guest/snapshot.h"
#include "trial/suite.h"
#include "trial/trial.h"
#include "util/parallel.h"
#include "util/progress.h"

namespace fraglab {
namespace {

void SayOutcome(const Suite& suite) {
  Say(fmt::format("{} {} on {}: {} of {} passed ({:.0f} s) {}", suite.kind, suite.name,
                  suite.variant,
                  std::ranges::count(suite.cases, CaseStatus::kPass, &SuiteCase::status),
                  suite.cases.size(), suite.seconds, suite.error));
}

}  // namespace

void Agenda::AddSuites(const std::vector<SuiteSpec>& suites,
                       const std::vector<Bootable>& variants) {
  for (const SuiteSpec& spec : suites) {
    for (const Bootable& variant : variants) {
      tasks_.emplace_back([&, job = tasks_.size()] {
        const Suite suite =
            RunSuite(spec, variant.kernel.variant, variant.machine, recorder_.dir(), !fresh_);
        SayOutcome(suite);
        recorder_.Add(job, suite);
      });
    }
  }
}

void Agenda::AddTrials(const std::vector<Slot>& slots, uint64_t rounds,
                       const std::string& program) {
  for (uint64_t round = 1; round <= rounds; ++round) {
    for (size_t i = 0; i < slots.size(); ++i) {
      // A snapshot stays until the run ends, and a search would need one for each MTU.
      const bool snapshot =
          !fresh_ && slots_ + i < Snapshot::kKept && slots[i].scenario.search.from == 0;
      const Turn turn{tasks_.size(), round, recorder_.seed(), program};
      tasks_.emplace_back([this, &slot = slots[i], snapshot, turn] {
        RunSlot(slot, turn, [&](const Trial& plan, const Scenario& scenario) {
          const Trial trial = RunTrial(plan, scenario, slot.machine, recorder_.dir(), snapshot);
          recorder_.Add(trial);
          SayOutcome(trial);
          return trial.outcome;
        });
      });
    }
  }
  slots_ += slots.size();
}

void Agenda::Run(unsigned jobs) const {
  RunParallel(
      tasks_.size(), [&](size_t task) { tasks_[task](); }, jobs);
}

}  // namespace fraglab
