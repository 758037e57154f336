#include <fmt/format.h>

#include <set>

#include "cli/commands.h"
#include "report/closing.h"
#include "result/json.h"
#include "scenario/load.h"
#include "util/progress.h"
#include "verdict/verdict.h"

namespace fraglab {
namespace {

const std::vector<std::string> kDefaultScenarios = {"sparse-write", "nfsd-read-stall",
                                                    "receive-stall"};

// It runs on the mount. A relative path to its program is one on the host, or else in a share.
std::string CommandLine(std::vector<std::string> argv, const std::vector<Share>& shares) {
  const fs::path program = argv.front();
  for (const Share& share : program.has_parent_path() ? shares : std::vector<Share>()) {
    for (const fs::path& base : {share.host, fs::current_path()}) {
      const fs::path inside = (base / program).lexically_normal().lexically_relative(share.host);
      if (*inside.begin() != ".." && fs::exists(share.host / inside)) {
        argv.front() = share.guest / inside;
      }
    }
  }
  return "cd /mnt && " + ShellWords(argv);
}

Plan PlanOf(RunOptions options) {
  GuestOptions& guests = options.guests;
  if (!options.command.empty()) {
    if (options.scenarios.empty()) {
      options.scenarios = {"command"};
    }
    const std::vector<Share> shares = ReadScenario(options.scenarios[0], guests.overrides).shares;
    guests.overrides.insert(
        guests.overrides.end(),
        {"workload.kind=command", "workload.client=" + CommandLine(options.command, shares)});
  }
  Plan plan{
      .kernels = {{guests.machines.kernels}}, .vm = guests.machines.vm, .fresh = options.fresh};
  std::set<std::string> names;
  const bool unnamed = options.scenarios.empty() && options.suites.names.empty();
  for (const std::string& name : unnamed ? kDefaultScenarios : options.scenarios) {
    const Scenario scenario = LoadScenario(name, guests.overrides, guests.case_name);
    Require(names.insert(scenario.name).second,
            fmt::format("two scenarios are named '{}'", scenario.name));
    plan.Add(scenario, guests.overrides, Rounds::Asked(options.trials.value_or(scenario.trials)));
  }
  plan.suites = options.suites.Chosen(unnamed ? LoadSuites() : std::vector<SuiteSpec>());
  return plan;
}

}  // namespace

ExitCode Conclude(const Run& run, const fs::path& run_dir, bool json) {
  Say("the report is " + (run_dir / "report.html").string());
  Print(json ? ToJson(run) : ClosingText(run));
  return ExitCodeOf(run);
}

ExitCode RunCommand(const RunOptions& options) {
  const Plan plan = PlanOf(options);
  Campaign campaign(plan, options.session);
  if (options.dry_run) {
    return DryRun(plan, options.session.json);
  }
  campaign.Build();
  return campaign.Execute([&](const Run& run, const fs::path& dir) {
    return Conclude(run, dir, options.session.json);
  });
}

}  // namespace fraglab
