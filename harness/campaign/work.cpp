#include "campaign/work.h"

#include <fmt/format.h>

#include <set>

#include "campaign/hunt.h"
#include "guest/snapshot.h"
#include "result/mtu_search.h"
#include "scenario/keys.h"
#include "spec/kinds.h"
#include "trial/testbed.h"
#include "util/process.h"
#include "verdict/verdict.h"

namespace fraglab {
namespace {

using Arguments = std::vector<std::string>;

void AddOption(const char* option, const std::string& value, Arguments& argv) {
  if (!value.empty()) {
    argv.insert(argv.end(), {option, value});
  }
}

// Every flag that shapes a variant's guests, with the paths as the user gave them.
Arguments RunArguments(const std::string& program, const Plan& plan, size_t kernel,
                       const Kernel& built, bool snapshot, const std::string& scenario = "") {
  const KernelRequest& request = plan.kernels.at(kernel).request;
  Arguments argv = built.toolchain.Settings();
  if (!argv.empty()) {
    argv.insert(argv.begin(), "env");
  }
  argv.insert(argv.end(), {program, "run"});
  if (!scenario.empty()) {
    argv.push_back(scenario);
  }
  AddOption("--kernel", built.source.empty() ? request.source : built.source, argv);
  AddOption("--series", request.fix_series.value_or(""), argv);
  AddOption("--against", request.against.value_or(""), argv);
  AddOption("--baseline", built.commit.empty() ? request.baseline : built.commit, argv);
  for (const fs::path& fragment : request.kconfig) {
    AddOption("--kconfig", fragment, argv);
  }
  AddOption("--accel", plan.vm.accelerator == "auto" ? "" : plan.vm.accelerator, argv);
  AddOption("--cpus", plan.vm.cpus == 0 ? "" : std::to_string(plan.vm.cpus), argv);
  AddOption("--append", plan.vm.append, argv);
  for (const auto& [flag, given] : {std::pair{"--debug", request.debug}, {"--fresh", !snapshot}}) {
    if (given) {
      argv.emplace_back(flag);
    }
  }
  AddOption("--variant", built.variant, argv);
  return argv;
}

VariantResult ResultOf(const Kernel& built, const std::string& label) {
  return {built.variant, built.release, built.key,          built.patches,     label,
          built.commit,  built.role,    built.may_be_fixed, built.rig_patches, built.patch_ids,
          built.changes};
}

ScenarioResult ResultOf(const Scenario& scenario, const std::string& name, const Rounds& rounds) {
  return {
      .name = name,
      .description = scenario.description,
      .settings = Settings(scenario),
      .expect = scenario.expect,
      .planned_trials = rounds.least,
      .significance = rounds.most > 0 ? kSequentialSignificance : SignificanceFor(rounds.least)};
}

void DescribeGuests(const Bootable& variant, Run& run) {
  run.accelerator = variant.machine.accelerator;
  run.debug = variant.machine.debug;
  run.cpus = variant.machine.cpus;
  run.append = variant.machine.append;
  run.guest_packages = variant.packages;
  run.versions["compiler"] = variant.kernel.toolchain.compiler;
  run.versions["linker"] = variant.kernel.toolchain.linker;
}

const Bootable& VariantNamed(const std::vector<Bootable>& variants, const std::string& name) {
  return *std::ranges::find(variants, name,
                            [](const Bootable& variant) { return variant.kernel.variant; });
}

void AddCases(const Plan& plan, const Experiment& experiment, const std::vector<Bootable>& variants,
              const std::string& program, std::set<std::string>& snapshots, Work& work) {
  for (const Scenario& part : experiment.scenario.Parts()) {
    for (const std::string& name : plan.VariantsOf(experiment, part)) {
      const Bootable& variant = VariantNamed(variants, name);
      const std::string setup = variant.kernel.key + part.workload.kind->root + BringUpOf(part);
      // A search would need one for each MTU, and a hunt one for each trial.
      const bool snapshot = !plan.fresh && part.search.from == 0 && part.hunt.seconds == 0 &&
                            (snapshots.contains(setup) || snapshots.size() < Snapshot::kMostOfARun);
      if (snapshot) {
        snapshots.insert(setup);
      }
      Arguments argv =
          RunArguments(program, plan, experiment.kernel, variant.kernel, snapshot, part.source);
      AddOption("--case", part.case_name, argv);
      for (const std::string& setting : experiment.overrides) {
        AddOption("--set", setting, argv);
      }
      work.cases.push_back(
          {part, name, MachineFor(variant, part), experiment.rounds, snapshot, argv});
      CaseOnVariant& added = work.cases.back();
      added.scenario.name = experiment.scenario.name;
      if (part.hunt.seconds > 0) {
        added.hunt = std::make_shared<Hunt>(
            added.scenario, variant.machine.debug,
            RunArguments(program, plan, experiment.kernel, variant.kernel, /*snapshot=*/true));
      }
    }
  }
}

void AddSuites(const Plan& plan, size_t kernel, const std::vector<Bootable>& variants,
               const std::string& program, Work& work) {
  const std::string& label = plan.kernels.at(kernel).label;
  for (const SuiteSpec& spec : plan.suites) {
    for (const std::string& name : plan.MainVariants(kernel)) {
      const Bootable& variant = VariantNamed(variants, name);
      Arguments argv = RunArguments(program, plan, kernel, variant.kernel, !plan.fresh);
      AddOption("--suite", spec.name, argv);
      work.suites.push_back(
          {spec,
           ResultOf(variant.kernel, label),
           variant.machine,
           !plan.fresh,
           {.name = spec.name,
            .kind = std::string(Name(spec.kind)),
            .variant = name,
            .console = fmt::format("consoles/{}-{}-{}{}.log", Name(spec.kind), spec.name, name,
                                   kernel == 0 ? "" : fmt::format("-{}", kernel + 1)),
            .kernel = label,
            .job = work.suites.size(),
            .reproduce = ShellWords(argv)}});
    }
  }
}

Trial IdentityOf(const CaseOnVariant& work, Trial trial, const std::vector<std::string>& settings) {
  const Scenario& scenario = work.scenario;
  trial.id = fmt::format("{}{}{}-{}-{}", scenario.name, scenario.case_name.empty() ? "" : ".",
                         scenario.case_name, work.variant, trial.round);
  trial.scenario = scenario.name;
  trial.variant = work.variant;
  trial.case_name = scenario.case_name;
  Arguments argv = work.command;
  for (const std::string& setting : settings) {
    AddOption("--set", setting, argv);
  }
  argv.insert(argv.end(), {"--seed", std::to_string(trial.seed), "--trials", "1"});
  trial.reproduce = ShellWords(argv);
  return trial;
}

}  // namespace

Work WorkOf(const Plan& plan, const std::vector<std::vector<Bootable>>& built,
            const std::string& program, Run& run) {
  Work work;
  for (size_t kernel = 0; kernel < built.size(); ++kernel) {
    for (const Bootable& variant : built[kernel]) {
      run.variants.push_back(ResultOf(variant.kernel, plan.kernels[kernel].label));
      DescribeGuests(variant, run);
    }
    run.kernel_source += (kernel > 0 ? ", " : "") + plan.kernels[kernel].request.source;
    AddSuites(plan, kernel, built[kernel], program, work);
  }
  std::set<std::string> snapshots;
  for (const Experiment& experiment : plan.experiments) {
    ScenarioResult& result = run.scenarios.emplace_back(
        ResultOf(experiment.scenario, experiment.scenario.name, experiment.rounds));
    result.kernel = plan.kernels.at(experiment.kernel).label;
    for (const Scenario& part : experiment.scenario.cases) {
      result.cases.push_back(ResultOf(part, part.case_name, experiment.rounds));
    }
    AddCases(plan, experiment, built.at(experiment.kernel), program, snapshots, work);
  }
  return work;
}

FollowUp RunRound(const CaseOnVariant& work, const Trial& place, const fs::path& run_dir,
                  const Attempt& attempt) {
  const Scenario& scenario = work.scenario;
  if (work.hunt) {
    // Or the hunts of two neighbouring seeds would have all trials but one in common.
    Trial own = place;
    own.seed += (place.round - 1) << 32;
    return work.hunt->Round(IdentityOf(work, own, {}), run_dir, attempt);
  }
  if (scenario.search.from == 0) {
    attempt(IdentityOf(work, place, {}), scenario);
    return {};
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
    Trial identity = IdentityOf(work, place, settings);
    identity.id += fmt::format("-mtu{}", *mtu);
    identity.probe = count;
    const std::optional<Trial> trial = attempt(identity, probe);
    search.Record(trial ? trial->outcome : Outcome::kNotExercised);
  }
  return {};
}

}  // namespace fraglab
