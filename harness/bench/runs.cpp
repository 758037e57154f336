#include <fmt/format.h>

#include <thread>

#include "bench/bench.h"
#include "bench/measure.h"
#include "guest/qemu_guest.h"
#include "result/json.h"
#include "result/names.h"
#include "util/paths.h"
#include "util/text.h"

namespace fraglab {
namespace {

constexpr size_t kStarts = 5;
constexpr size_t kRepeats = 20;

// Fills the cache, so that the runs which follow are warm.
void WarmUp(const fs::path& folder) {
  CostOf(Fraglab(folder, {"run", "--suite", "memfrag"}), 0);
}

void Repeat(const std::string& title) {
  const TempDir dir;
  std::map<std::string, int> counts;
  for (size_t i = 0; i < kRepeats; ++i) {
    Command command = Fraglab(dir.path(), {"run", "sparse-write", "nfsd-read-stall", "--trials",
                                           "1", "--out", std::to_string(i)});
    if (i % 2 == 1) {
      command.argv.emplace_back("--fresh");
    }
    CostOf(command);
    const Run run = LoadRun(dir.path() / std::to_string(i));
    for (const ScenarioResult& scenario : run.scenarios) {
      ++counts[fmt::format("{}: {}", scenario.name, Name(scenario.verdict))];
    }
    for (const Trial& trial : run.trials) {
      ++counts[fmt::format("{}: trials of {}, {}{}", trial.scenario, trial.variant,
                           Name(trial.outcome),
                           trial.outcome == Outcome::kError ? ": " + trial.reason : "")];
    }
  }
  fmt::print("\n{} runs in a row, {}\n", kRepeats, title);
  for (const auto& [what, count] : counts) {
    fmt::print("{:4} {}\n", count, what);
  }
}

}  // namespace

void MeasureStart() {
  const TempDir dir;
  WarmUp(dir.path());
  const GuestSpec spec{.name = "bare",
                       .machine = MachineOf("patched"),
                       .sockets = dir.path(),
                       .console_log = dir.path() / "console"};
  std::vector<double> boots;
  std::vector<double> booted;
  std::vector<double> restored;
  CostOf(Fraglab(dir.path(), {"shell"}), 0);
  while (boots.size() < kStarts) {
    boots.push_back(SecondsOf([&] { QemuGuest(spec).WaitForBoot(); }));
    booted.push_back(CostOf(Fraglab(dir.path(), {"shell", "--fresh"}), 0).seconds / boots.back());
    restored.push_back(CostOf(Fraglab(dir.path(), {"shell"}), 0).seconds / boots.back());
  }
  fmt::print("\none guest to init: {} s\n", MedianAndRange(boots));
  fmt::print("`fraglab shell` with nothing to do, against it: {}; with --fresh: {}\n",
             MedianAndRange(restored), MedianAndRange(booted));
}

void MeasureWarmRun() {
  const TempDir dir;
  WarmUp(dir.path());
  const auto seconds = [&](const std::string& arguments) {
    return CostOf({{"make", "-C", DataDir(), "run",
                    "ARGS=" + arguments + ShellWords({"--out", dir.path()})}},
                  0)
        .seconds;
  };
  const double first = seconds("");
  const double warm = seconds("");
  const double fresh = seconds("--fresh ");
  fmt::print(
      "\n`make run`: {:.0f} s, then {:.0f} s, which is {:.2f} of the {:.0f} s with --fresh\n",
      first, warm, warm / fresh, fresh);
}

void MeasureScale() {
  const TempDir dir;
  WarmUp(dir.path());
  fmt::print("\nsparse-write {:>20} {:>12} {:>16}\n", "time", "ratio", "harness memory");
  double usual = 0;
  for (const auto& [trials, size] : {std::pair{5, 24}, {50, 24}, {5, 240}}) {
    const Cost cost =
        CostOf(Fraglab(dir.path(), {"run", "sparse-write", "--trials", std::to_string(trials),
                                    "--set", fmt::format("workload.size={}M", size), "--set",
                                    fmt::format("memory={}M", 232 + size)}),
               0);
    usual = usual == 0 ? cost.seconds : usual;
    fmt::print("{:2} trials of {:3} MiB {:11.0f} s {:12.1f} {:>16}\n", trials, size, cost.seconds,
               cost.seconds / usual, FormatSize(cost.memory));
  }
}

void MeasureRepeats() {
  Repeat("with no other work");
}

void MeasureBusyRepeats() {
  std::vector<std::jthread> spinners(std::thread::hardware_concurrency());
  for (std::jthread& spinner : spinners) {
    spinner = std::jthread([](const std::stop_token& stop) {
      while (!stop.stop_requested()) {
      }
    });
  }
  Repeat("beside a spinning thread for each core");
}

}  // namespace fraglab
