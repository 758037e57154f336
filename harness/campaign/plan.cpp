#include "campaign/plan.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <set>

#include "guest/disk.h"
#include "kernel/variants.h"
#include "scenario/debug.h"
#include "scenario/draw.h"
#include "scenario/keys.h"
#include "spec/kinds.h"
#include "trial/testbed.h"
#include "util/hash.h"

namespace fraglab {
namespace {

void HandOverExpectations(const Variant& variant, bool keep, Scenario& part) {
  if (const auto expected = part.expect.find(variant.stands_for); expected != part.expect.end()) {
    part.expect.try_emplace(variant.name, expected->second);
    if (!keep && part.most_refused.empty()) {
      part.stable_mtu.erase(variant.stands_for);
      part.expect.erase(expected);
    }
  }
}

// A command may load any.
bool NeedsAllModules(const Scenario& part) {
  return part.exported.fs != ExportFs::kTmpfs || part.mount.version != NfsVersion::k3 ||
         part.mount.proto == Transport::kRdma || !part.faults.empty() || part.hunt.seconds > 0 ||
         !part.shares.empty() ||
         std::ranges::any_of(part.own.values, [](const auto& key) { return !key.second.empty(); });
}

void Deduplicate(std::vector<std::string>& names) {
  std::set<std::string> seen;
  std::erase_if(names, [&](const std::string& name) { return !seen.insert(name).second; });
}

// Only what departs from the defaults, so that a new key leaves the hash as it was.
void HashCase(const Scenario& part, Hasher& hasher) {
  hasher.Add(part.case_name);
  for (const auto& [key, value] : OwnSettings(part)) {
    if (key != "description" && key != "hunt.known") {
      hasher.Add(key).Add(value);
    }
  }
  // A default that a hunt is given is no longer drawn.
  for (const auto& [key, value] : part.given) {
    if (part.hunt.seconds > 0 && key != "description" && key != "hunt.known") {
      hasher.Add(key);
    }
  }
  if (!part.shares.empty()) {
    hasher.Add(ShareKey(part.SharedDirectories()));
  }
  for (const Fault& fault : part.faults) {
    hasher.Add(fmt::format("{} {} {}{}{}", GuestName(fault.guest, fault.number), fault.after,
                           fault.kind->name, fault.early ? " early" : "",
                           fault.outage > 0 ? fmt::format(" {}", fault.outage) : ""));
    hasher.Add(fault.own["fault.command"]);
    for (const auto& [key, value] : fault.own.values) {
      if (!value.empty() && key != "fault.command") {
        hasher.Add(key).Add(value);
      }
    }
    if (fault.seconds > 0) {
      hasher.Add(fmt::to_string(fault.seconds));
    }
  }
}

}  // namespace

void Plan::Add(Scenario scenario, const std::vector<std::string>& overrides, Rounds rounds) {
  const KernelRequest& request = kernels.back().request;
  for (const Variant& variant : fraglab::VariantsOf(request)) {
    const bool asked = std::ranges::count(request.variants, variant.stands_for) > 0;
    HandOverExpectations(variant, asked, scenario);
    for (Scenario& part : scenario.cases) {
      HandOverExpectations(variant, asked, part);
    }
  }
  const Scenario& first = experiments.empty() ? scenario : experiments[0].scenario;
  for (const Scenario& part : scenario.Parts()) {
    Require(part.large_folios == first.Parts()[0].large_folios,
            fmt::format(
                "{} and {} differ in large_folios, and so need different kernels: run them apart",
                first.name, scenario.name));
  }
  if (scenario.hunt.seconds > 0) {
    DrawScenario(scenario, 0);
  }
  // A hunt stretches what it draws.
  const bool stretched = request.debug && scenario.hunt.seconds == 0;
  experiments.push_back(
      {stretched ? ForDebugKernel(scenario) : scenario, overrides, kernels.size() - 1, rounds});
}

std::vector<std::string> Plan::MainVariants(size_t kernel) const {
  const KernelRequest& request = kernels.at(kernel).request;
  std::vector<std::string> names = request.variants;
  for (const Variant& variant : fraglab::VariantsOf(request)) {
    if (request.variants.empty() && variant.role != VariantRole::kControl) {
      names.push_back(variant.name);
    }
  }
  Deduplicate(names);
  return names;
}

std::vector<std::string> Plan::VariantsOf(const Experiment& experiment,
                                          const Scenario& part) const {
  std::vector<std::string> names = MainVariants(experiment.kernel);
  if (!kernels.at(experiment.kernel).request.variants.empty()) {
    return names;
  }
  if (!part.case_name.empty() && !part.expect.empty()) {
    std::erase_if(names,
                  [&](const std::string& variant) { return !part.expect.contains(variant); });
  }
  for (const auto& [variant, outcome] : part.expect) {
    names.push_back(variant);
  }
  Deduplicate(names);
  return names;
}

KernelRequest Plan::Request(size_t kernel) const {
  KernelRequest request = kernels.at(kernel).request;
  request.variants = MainVariants(kernel);
  request.needs_rig = request.all_modules = false;
  for (const Experiment& experiment : experiments) {
    for (const Scenario& part :
         experiment.kernel == kernel ? experiment.scenario.Parts() : std::span<const Scenario>()) {
      std::ranges::copy(VariantsOf(experiment, part), std::back_inserter(request.variants));
      request.needs_rig |= part.link.kind->infiniband;
      request.large_folios |= part.large_folios;
      request.all_modules |= NeedsAllModules(part);
    }
  }
  Deduplicate(request.variants);
  for (const SuiteSpec& suite : suites) {
    request.needs_rig |= suite.needs_rig;
    if (suite.from_kernel) {
      request.kernel_selftests.push_back(suite.target);
    }
  }
  return request;
}

MachineOptions Plan::Machines(size_t kernel) const {
  MachineOptions options{Request(kernel), vm};
  for (const Experiment& experiment : experiments) {
    for (const Scenario& part : experiment.scenario.Parts()) {
      options.extra_roots.insert(ExtrasOf(part));
    }
  }
  options.extra_roots.erase(RootExtras());
  return options;
}

std::string Plan::Fingerprint() const {
  Hasher hasher;
  if (vm.cpus > 0 || !vm.append.empty()) {
    hasher.Add(fmt::format("{} {}", vm.cpus, vm.append));
  }
  for (const Experiment& experiment : experiments) {
    hasher
        .Add(fmt::format("{} {} {}", experiment.rounds.least, experiment.rounds.most,
                         fmt::join(kernels.at(experiment.kernel).request.variants, " ")))
        .Add(experiment.scenario.name);
    for (const Scenario& part : experiment.scenario.Parts()) {
      HashCase(part, hasher);
    }
  }
  for (const SuiteSpec& suite : suites) {
    hasher.Add(suite.name);
  }
  return hasher.Hex();
}

}  // namespace fraglab
