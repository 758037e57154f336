#include "campaign/slots.h"

#include <fmt/format.h>

#include <set>

#include "result/mtu_search.h"
#include "scenario/debug.h"
#include "scenario/keys.h"
#include "scenario/load.h"
#include "trial/rig.h"
#include "util/process.h"

namespace fraglab {
namespace {

const std::vector<std::string> kDefaultVariants = {"stock", "patched"};

bool Runs(const Subject& subject, const Scenario& part, const std::string& variant) {
  const bool by_expectation =
      subject.machines.kernels.variants.empty() && !part.case_name.empty() && !part.expect.empty();
  return part.expect.contains(variant) || (!by_expectation && RunsAll(subject.machines, variant));
}

bool NeedsRig(const Subject& subject) {
  return std::ranges::any_of(subject.scenario.Parts(),
                             [](const Scenario& part) { return part.link.type == "ipoib"; });
}

// With the paths as the user gave them.
std::vector<std::string> CommandOf(const Subject& subject, const Scenario& part,
                                   const Kernel& built) {
  const KernelRequest& kernels = subject.machines.kernels;
  std::vector<std::string> argv = {"run", part.source, "--kernel", kernels.source};
  if (!part.case_name.empty()) {
    argv.insert(argv.end(), {"--case", part.case_name});
  }
  if (kernels.fix_series) {
    argv.insert(argv.end(), {"--series", *kernels.fix_series});
  }
  if (!kernels.baseline.empty()) {
    argv.insert(argv.end(), {"--baseline", built.commit.empty() ? kernels.baseline : built.commit});
  }
  for (const fs::path& fragment : kernels.kconfig) {
    argv.insert(argv.end(), {"--kconfig", fragment});
  }
  if (kernels.debug) {
    argv.emplace_back("--debug");
  }
  for (const std::string& setting : subject.overrides) {
    argv.insert(argv.end(), {"--set", setting});
  }
  return argv;
}

ScenarioResult ResultOf(const Scenario& scenario, const std::string& name, uint64_t rounds) {
  return {.name = name,
          .description = scenario.description,
          .settings = Settings(scenario),
          .expect = scenario.expect,
          .planned_trials = rounds};
}

Trial PlanTrial(const Slot& slot, const Turn& turn, const std::vector<std::string>& settings) {
  const Scenario& scenario = slot.scenario;
  Trial trial{
      .id = fmt::format("{}{}{}-{}-{}", scenario.name, scenario.case_name.empty() ? "" : ".",
                        scenario.case_name, slot.variant, turn.round),
      .scenario = scenario.name,
      .variant = slot.variant,
      .seed = turn.first_seed + turn.round - 1,
      .case_name = scenario.case_name,
      .round = turn.round,
      .job = turn.job};
  std::vector<std::string> argv = slot.command;
  argv.insert(argv.begin(), turn.program);
  for (const std::string& setting : settings) {
    argv.insert(argv.end(), {"--set", setting});
  }
  argv.insert(argv.end(),
              {"--variant", slot.variant, "--seed", std::to_string(trial.seed), "--trials", "1"});
  trial.reproduce = ShellWords(argv);
  return trial;
}

}  // namespace

Subject LoadSubject(const std::string& name_or_path, const GuestOptions& options) {
  const Scenario scenario = LoadScenario(name_or_path, options.overrides, options.case_name);
  Subject subject{options.machines.kernels.debug ? ForDebugKernel(scenario) : scenario,
                  options.overrides, options.machines};
  subject.machines.kernels.needs_rig = NeedsRig(subject);
  return subject;
}

bool RunsAll(const MachineOptions& machines, const std::string& variant) {
  return !machines.kernels.variants.empty() || std::ranges::count(kDefaultVariants, variant) > 0;
}

MachineOptions WithVariants(MachineOptions machines, std::span<const Subject> subjects) {
  std::vector<std::string>& variants = machines.kernels.variants;
  if (variants.empty()) {
    variants = kDefaultVariants;
    for (const Subject& subject : subjects) {
      for (const Scenario& part : subject.scenario.Parts()) {
        for (const auto& [variant, outcome] : part.expect) {
          variants.push_back(variant);
        }
      }
    }
  }
  machines.kernels.needs_rig = std::ranges::any_of(subjects, NeedsRig);
  std::set<std::string> seen;
  std::erase_if(variants, [&](const std::string& name) { return !seen.insert(name).second; });
  return machines;
}

void Announce(const Subject& subject, uint64_t rounds, Run& run) {
  ScenarioResult result = ResultOf(subject.scenario, subject.scenario.name, rounds);
  result.kernel = subject.kernel;
  for (const Scenario& part : subject.scenario.cases) {
    result.cases.push_back(ResultOf(part, part.case_name, rounds));
  }
  run.scenarios.push_back(result);
}

void Announce(const std::vector<Bootable>& variants, const std::string& kernel, Run& run) {
  for (const auto& [built, machine] : variants) {
    run.variants.push_back(
        {built.variant, built.release, built.key, built.patches, kernel, built.commit});
    run.accelerator = machine.accelerator;
    run.debug = machine.debug;
  }
}

std::vector<Slot> SlotsOf(const Subject& subject, const std::vector<Bootable>& variants) {
  std::vector<Slot> slots;
  for (const Scenario& part : subject.scenario.Parts()) {
    for (const Bootable& variant : variants) {
      if (Runs(subject, part, variant.kernel.variant)) {
        slots.push_back({part, variant.kernel.variant, MachineFor(variant, part),
                         CommandOf(subject, part, variant.kernel)});
        slots.back().scenario.name = subject.scenario.name;
      }
    }
  }
  return slots;
}

void RunSlot(const Slot& slot, const Turn& turn, const Attempt& attempt) {
  const Scenario& scenario = slot.scenario;
  if (scenario.search.from == 0) {
    attempt(PlanTrial(slot, turn, {}), scenario);
    return;
  }
  MtuSearch search({scenario.search.from, scenario.link.mtu}, scenario.search.step);
  for (uint64_t count = 1; const std::optional<int> mtu = search.Next(); ++count) {
    std::vector<std::string> settings = {"search.from=0", fmt::format("link.mtu={}", *mtu)};
    Scenario probe = scenario;
    probe.link.mtu = *mtu;
    // Below the cliff no allocation need fail: that is what is looked for.
    if (count > 1) {
      probe.least_failures = 0;
      settings.emplace_back("evidence.allocation_failures=0");
    }
    Trial plan = PlanTrial(slot, turn, settings);
    plan.id += fmt::format("-mtu{}", *mtu);
    plan.probe = count;
    search.Record(attempt(plan, probe));
  }
}

}  // namespace fraglab
