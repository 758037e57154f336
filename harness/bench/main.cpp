// usage: fraglab-bench [PART]... [--reference CONFIG] [--kernel BASE] [--bugs NAME...]

#include <CLI/CLI.hpp>

#include "bench/bench.h"
#include "kernel/cache.h"
#include "util/interrupt.h"
#include "util/text.h"

namespace fraglab {
namespace {

int Bench(int argc, char** argv) {
  fs::path reference;
  std::string base = "6.12";
  std::vector<std::string> bugs;
  const std::vector<std::pair<std::string, std::function<void()>>> parts = {
      {"start", MeasureStart},
      {"warm-run", MeasureWarmRun},
      {"check", MeasureCheck},
      {"edit-loop", MeasureEditLoop},
      {"scale", MeasureScale},
      {"outcomes", [&] { MeasureOutcomes(base); }},
      {"masks-and-mtus", MeasureMasksAndMtus},
      {"fragmenter", MeasureFragmenter},
      {"send-cost", MeasureSendCost},
      {"receive-cost", MeasureReceiveCost},
      {"throughput", MeasureThroughput},
      {"workarounds", MeasureWorkarounds},
      {"hunt-speed", MeasureHuntSpeed},
      {"hunt-bugs", [&] { MeasureHuntBugs(bugs); }},
      {"files", MeasureFiles},
      {"logs", MeasureLogs},
      {"cold-build", [&] { MeasureColdBuild(reference); }},
      {"repeat", MeasureRepeats},
      {"repeat-busy", MeasureBusyRepeats}};
  std::vector<std::string> chosen;
  CLI::App app("Measures the figures of docs/performance.md");
  app.add_option("part", chosen, "Only these")->check(CLI::IsMember(parts));
  app.add_option("--reference", reference, "A config fragment to compare the cold build with")
      ->check(CLI::ExistingFile);
  app.add_option("--kernel", base, "The source for the part `outcomes`");
  app.add_option("--bugs", bugs, "Only these, for the part `hunt-bugs`");
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : static_cast<int>(ExitCode::kBadInput);
  }
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  CatchInterrupts();
  const CacheLock cache;
  for (const auto& [name, measure] : parts) {
    // That one takes hours.
    if ((chosen.empty() && name != "hunt-bugs") || std::ranges::count(chosen, name) > 0) {
      measure();
    }
  }
  return 0;
}

}  // namespace
}  // namespace fraglab

int main(int argc, char** argv) {
  try {
    return fraglab::Bench(argc, argv);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "fraglab-bench: %s\n", fraglab::Printable(error.what()).c_str());
    return static_cast<int>(fraglab::ExitCode::kHarnessError);
  }
}
