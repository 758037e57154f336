// Reads scenarios and plans as a run would, and builds nothing.
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include "campaign/plan_file.h"
#include "cli/commands.h"
#include "kernel/recipe.h"
#include "kernel/tools.h"
#include "scenario/load.h"
#include "util/progress.h"
#include "util/text.h"

namespace fraglab {
namespace {

Plan CheckedPlan(const std::string& name, const std::vector<std::string>& overrides) {
  Plan plan{.kernels = {{}}};
  if (IsPlan(name)) {
    plan = LoadPlan(name, {.overrides = overrides});
  } else {
    const Scenario scenario = LoadScenario(name, overrides);
    plan.Add(scenario, overrides, Rounds::Asked(scenario.trials));
  }
  for (size_t kernel = 0; kernel < plan.kernels.size(); ++kernel) {
    CheckRequest(plan.Request(kernel));
  }
  return plan;
}

// As text, and as JSON in `entry`.
std::string ListTrials(const Plan& plan, nlohmann::ordered_json& entry) {
  std::string text;
  uint64_t total = 0;
  entry["trials"] = nlohmann::json::array();
  for (const Experiment& experiment : plan.experiments) {
    const auto [least, most] = experiment.rounds;
    for (const Scenario& part : experiment.scenario.Parts()) {
      const std::vector<std::string> variants = plan.VariantsOf(experiment, part);
      const std::string& name = experiment.scenario.name;
      total += least * variants.size();
      entry["trials"].push_back({{"scenario", name},
                                 {"case", part.case_name},
                                 {"variants", variants},
                                 {"least", least},
                                 {"most", std::max(least, most)}});
      text += fmt::format(
          "  {}{}{}: {}{} on {}\n", name, part.case_name.empty() ? "" : ".", part.case_name,
          part.search.from == 0 ? Counted(least, "trial") : Counted(least, "MTU search", "es"),
          most > least ? fmt::format(" (up to {})", most) : "", fmt::join(variants, ", "));
    }
  }
  for (const SuiteSpec& suite : plan.suites) {
    entry["suites"].push_back(suite.name);
    text += fmt::format("  suite {}\n", suite.name);
  }
  for (const auto& [name, reason] : plan.skipped) {
    entry["skipped"][name] = reason;
    text += fmt::format("  {}: skipped: {}\n", name, reason);
  }
  return fmt::format("ok, {}\n{}", Counted(total, "trial"), text);
}

}  // namespace

ExitCode DryRun(const Plan& plan, bool json) {
  nlohmann::ordered_json entry;
  std::string text = ListTrials(plan, entry);
  const std::string compiler = Toolchain::FromEnvironment().compiler;
  for (size_t kernel = 0; kernel < plan.kernels.size(); ++kernel) {
    const KernelRequest request = plan.Request(kernel);
    CheckRequest(request);
    entry["kernels"].push_back(
        {{"source", request.source}, {"variants", request.variants}, {"compiler", compiler}});
    text += fmt::format("  kernel {}: {}, built with {}\n", request.source,
                        fmt::join(request.variants, ", "), compiler);
  }
  RequireTools();
  QemuVersion();
  Print(json ? entry.dump(2, ' ', false, nlohmann::json::error_handler_t::replace) + "\n"
             : Printable(text));
  return ExitCode::kOk;
}

ExitCode CheckCommand(const CheckOptions& options, bool json) {
  std::vector<std::string> names = options.names;
  if (names.empty()) {
    names = ScenarioNames();
    std::ranges::copy(PlanNames(), std::back_inserter(names));
  }
  ExitCode code = ExitCode::kOk;
  nlohmann::ordered_json checked;
  for (const std::string& name : names) {
    nlohmann::ordered_json& entry = checked["checked"].emplace_back();
    entry["name"] = name;
    try {
      const std::string text = ListTrials(CheckedPlan(name, options.overrides), entry);
      Print(json ? "" : PrintableMessage(name) + ": " + Printable(text));
    } catch (const Error& error) {
      if (error.code() != ExitCode::kBadInput) {
        throw;
      }
      entry["error"] = error.what();
      fmt::print(stderr, "fraglab: {}\n", PrintableMessage(error.what()));
      code = ExitCode::kBadInput;
    }
  }
  Print(json ? checked.dump(2, ' ', false, nlohmann::json::error_handler_t::replace) + "\n" : "");
  return code;
}

}  // namespace fraglab
