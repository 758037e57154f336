#include "campaign/agenda.h"

#include <fmt/format.h>

#include "campaign/attempt.h"
#include "trial/suite.h"
#include "trial/trial.h"
#include "util/parallel.h"
#include "util/progress.h"

namespace fraglab {
namespace {

// A scenario's slots take turns, and the snapshot of each takes some 200 MB until the last round.
constexpr size_t kMostSavedRigs = 4;

void SayOutcome(const Suite& suite) {
  Say(fmt::format("{} {} on {}: {} of {} passed ({:.0f} s) {}", suite.kind, suite.name,
                  suite.variant,
                  std::ranges::count(suite.cases, CaseStatus::kPass, &SuiteCase::status),
                  suite.cases.size(), suite.seconds, suite.error));
}

}  // namespace

void Agenda::AddSuites(const std::vector<SuiteSpec>& suites,
                       const std::vector<Bootable>& variants) {
  std::vector<std::shared_ptr<Snapshot>> snapshots(variants.size());
  for (auto& snapshot : snapshots) {
    snapshot = !fresh_ && suites.size() > 1 ? std::make_shared<Snapshot>() : nullptr;
  }
  for (const SuiteSpec& spec : suites) {
    for (size_t i = 0; i < variants.size(); ++i) {
      tasks_.emplace_back([&, i, booted = snapshots[i], job = tasks_.size()] {
        const auto& [kernel, machine] = variants[i];
        const Suite suite = RunSuite(spec, kernel.variant, machine, recorder_.dir(), booted.get());
        SayOutcome(suite);
        recorder_.Add(job, suite);
      });
    }
  }
}

void Agenda::AddTrials(const std::vector<Slot>& slots, uint64_t rounds,
                       const std::string& program) {
  std::vector<std::shared_ptr<SavedRig>> rigs(slots.size());
  for (size_t i = 0; !fresh_ && rounds > 1 && i < std::min(slots.size(), kMostSavedRigs); ++i) {
    if (SavedRig::Suits(slots[i].scenario, slots[i].machine)) {
      rigs[i] = std::make_shared<SavedRig>();
    }
  }
  for (uint64_t round = 1; round <= rounds; ++round) {
    for (size_t i = 0; i < slots.size(); ++i) {
      const Turn turn{tasks_.size(), round, recorder_.seed(), program};
      tasks_.emplace_back([this, &slot = slots[i], saved = rigs[i], turn] {
        RunSlot(slot, turn, [&](const Trial& plan, const Scenario& scenario) {
          const Trial trial = RunTrial(plan, scenario, slot.machine, recorder_.dir(), saved.get());
          recorder_.Add(trial);
          SayOutcome(trial);
          return trial.outcome;
        });
      });
    }
  }
}

void Agenda::Run(unsigned jobs) {
  // A task is dropped when it is done, and a snapshot with the last of its tasks.
  RunParallel(
      tasks_.size(), [&](size_t task) { std::exchange(tasks_[task], nullptr)(); }, jobs);
}

}  // namespace fraglab
