#include "campaign/attempt.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include <thread>

#include "ownership/runs.h"
#include "result/names.h"
#include "trial/trial.h"
#include "util/progress.h"

namespace fraglab {
namespace {

constexpr uint64_t kLeastSpace = 256 << 10;
// QEMU's own, with TCG's translations and the images that it loads.
constexpr uint64_t kQemuMemory = 256 << 20;

Trial Try(const Trial& plan, const Scenario& scenario, const Machine& machine,
          const fs::path& run_dir) {
  Trial trial = RunTrial(plan, scenario, machine, run_dir);
  for (const fs::path& folder : {run_dir, fs::temp_directory_path()}) {
    if (fs::space(folder).available < kLeastSpace) {
      throw HarnessError(fmt::format("no space is left in {}", folder.string()));
    }
  }
  return trial;
}

}  // namespace

Trial RunTrialWithRetry(Trial plan, const Scenario& scenario, const Machine& machine,
                        const fs::path& run_dir) {
  // What a run that was killed left of this trial.
  RemoveConsoles(run_dir / "consoles" / plan.id);
  Trial first = Try(plan, scenario, machine, run_dir);
  // A clean second try must not hide what may be the kernel's doing.
  if (first.outcome != Outcome::kError || first.guest_died || !first.damage.empty() ||
      first.Growth("server.fio_bad_blocks") > 0) {
    return first;
  }
  Say(fmt::format("{}: the rig failed, so it is tried once more: {}", plan.id, first.reason));
  plan.rig_errors.push_back(first.reason);
  for (const std::string& log : first.consoles) {
    plan.consoles.push_back(fs::path(log).replace_extension(".first-try.log"));
    fs::rename(run_dir / log, run_dir / plan.consoles.back());
  }
  return Try(plan, scenario, machine, run_dir);
}

void SayOutcome(const Trial& trial) {
  Say(fmt::format("{}: {}: {} ({:.0f} s)", trial.id, Name(trial.outcome), trial.reason,
                  trial.seconds));
}

// The two guests of a trial mostly wait for each other, so that one core serves both.
unsigned TrialsAtOnce(std::span<const Subject> subjects, bool debug, unsigned spare) {
  uint64_t memory = 0;
  for (const Subject& subject : subjects) {
    for (const Scenario& part : subject.scenario.Parts()) {
      memory = std::max(memory, part.memory);
    }
  }
  uint64_t kilobytes = 0;
  RE2::PartialMatch(ReadFile("/proc/meminfo"), R"(MemAvailable: +(\d+))", &kilobytes);
  const unsigned weight = debug ? 2 : 1;
  return std::max<unsigned>(
      1, std::min<uint64_t>((std::thread::hardware_concurrency() + spare) / weight,
                            kilobytes * 1024 / (2 * (memory + weight * kQemuMemory))));
}

}  // namespace fraglab
