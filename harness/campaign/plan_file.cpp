#include "campaign/plan_file.h"

#include <fmt/format.h>

#include <set>

#include "kernel/variants.h"
#include "scenario/conflicts.h"
#include "scenario/keys.h"
#include "scenario/load.h"
#include "scenario/toml_file.h"
#include "util/text.h"

namespace fraglab {
namespace {

constexpr size_t kMostCombinations = 1000;

struct Setting {
  std::string name;  // empty for the scenarios as they are
  std::vector<std::string> overrides;
  std::vector<std::string> scenarios;  // if not the plan's
};

struct Matrix {
  std::vector<std::string> kernels;
  std::vector<std::string> scenarios;
  std::vector<Setting> settings = {{}};
  KernelRequest request;
  int trials = 0;
  int max_trials = 0;
  std::vector<std::string> suites;
};

// A path in a plan is relative to the plan. Other words are names.
std::string Resolve(const std::string& word, const fs::path& folder) {
  const bool path = word.find('/') != std::string::npos || word.starts_with('.') ||
                    word.ends_with(".toml") || word.find(".tar") != std::string::npos;
  const fs::path resolved = (folder / word).lexically_normal();
  return !path ? word : resolved.has_parent_path() ? resolved.string() : "./" + resolved.string();
}

// Each value adds an item.
Field ListField(std::vector<std::string>& list, const fs::path& folder) {
  return {[&list, folder](const std::string& text) { list.push_back(Resolve(text, folder)); }};
}

Setting ReadSetting(const toml::node& node, const fs::path& folder) {
  Setting setting{NameOf(node, "setting")};
  for (const auto& [name, child] : *node.as_table()) {
    if (name == "scenarios") {
      for (const toml::node* item : Items(child)) {
        Visit(*item, "", [&](const auto&, const auto& text) {
          setting.scenarios.push_back(Resolve(text, folder));
        });
      }
    } else if (name != "name") {
      Visit(child, std::string(name.str()), [&](const std::string& key, const std::string& text) {
        Scenario any;
        Set(any, key, text);
        setting.overrides.push_back(fmt::format("{}={}", key, text));
      });
    }
  }
  return setting;
}

Matrix ReadMatrix(const fs::path& path, Plan& plan) {
  Matrix matrix;
  const fs::path folder = path.parent_path();
  std::string description;
  const Fields fields = {
      {"description", TextField(description)},
      {"kernels", ListField(matrix.kernels, folder)},
      {"scenarios", ListField(matrix.scenarios, folder)},
      {"variants", {[&](const std::string& text) {
         ChoiceField(matrix.request.variants.emplace_back(), VariantNames()).set(text);
       }}},
      {"series", {[&](const std::string& text) { matrix.request.fix_series = folder / text; }}},
      {"debug", BoolField(matrix.request.debug)},
      {"fresh", BoolField(plan.fresh)},
      {"trials", IntField(matrix.trials, 1, kMostTrials)},
      {"max_trials", IntField(matrix.max_trials, 1, kMostTrials)},
      {"suites", {[&](const std::string& text) { matrix.suites.push_back(text); }}},
      {"against", {[&](const std::string& text) { matrix.request.against = folder / text; }}},
      {"baseline", TextField(matrix.request.baseline)},
      {"kconfig",
       {[&](const std::string& text) { matrix.request.kconfig.push_back(folder / text); }}},
      {"budget", {[&](const std::string& text) { plan.budget = ParseDuration(text); }}},
      {"keep", IntField(plan.keep, 0, 100000)},
      {"setting", {[](const std::string&) { throw BadInput("write it as a [[setting]] table"); }}}};
  for (const auto& [name, node] : ParseTomlFile(path, "plan")) {
    const bool list = name == "kernels" || name == "scenarios" || name == "variants" ||
                      name == "setting" || name == "suites" || name == "kconfig";
    for (const toml::node* item : list ? Items(node) : std::vector<const toml::node*>{&node}) {
      if (name == "setting" && item->is_table()) {
        matrix.settings.push_back(ReadSetting(*item, folder));
      } else {
        Visit(*item, std::string(name.str()),
              [&](const auto& key, const auto& text) { SetField(fields, key, text); });
      }
    }
  }
  if (matrix.kernels.empty()) {
    matrix.kernels = {matrix.request.source};
  }
  return matrix;
}

// "sparse-write", "sparse-write+ipv6@7.3": the same whatever else the plan has, for the trends.
std::string CombinedName(const Scenario& scenario, const Setting& setting, const fs::path& kernel) {
  const std::string source = (kernel.has_filename() ? kernel : kernel.parent_path()).filename();
  return scenario.name + (setting.name.empty() ? "" : "+" + setting.name) +
         (kernel == KernelRequest().source ? "" : "@" + source);
}

Rounds RoundsOf(const Matrix& matrix) {
  Rounds rounds = Rounds::Asked(matrix.trials);
  if (matrix.max_trials != 0) {
    rounds.most = matrix.max_trials;
    Require(rounds.most >= rounds.least,
            fmt::format("max_trials is below the {} of 'trials'", rounds.least));
  }
  return rounds;
}

// `suites = true` is all of the project's own.
std::vector<SuiteSpec> SuitesOf(const std::vector<std::string>& names) {
  if (names.empty() || names == std::vector<std::string>{"false"}) {
    return {};
  }
  return names == std::vector<std::string>{"true"} ? LoadSuites() : LoadSuites(names);
}

void Apply(const KernelRequest& changes, KernelRequest& request) {
  request.fix_series = changes.fix_series ? changes.fix_series : request.fix_series;
  request.against = changes.against ? changes.against : request.against;
  request.baseline = changes.baseline.empty() ? request.baseline : changes.baseline;
  std::ranges::copy(changes.kconfig, std::back_inserter(request.kconfig));
}

void Expand(const Matrix& matrix, const std::vector<std::string>& changes, Plan& plan) {
  plan.suites = SuitesOf(matrix.suites);
  std::set<std::string> names;
  for (const std::string& kernel : matrix.kernels) {
    plan.kernels.push_back({matrix.request, kernel});
    plan.kernels.back().request.source = kernel;
    for (const Setting& setting : matrix.settings) {
      std::vector<std::string> overrides = setting.overrides;
      std::ranges::copy(changes, std::back_inserter(overrides));
      for (const std::string& source :
           setting.scenarios.empty() ? matrix.scenarios : setting.scenarios) {
        Scenario scenario = ReadScenario(source, overrides);
        scenario.name = CombinedName(scenario, setting, kernel);
        Require(names.insert(scenario.name).second,
                fmt::format("two combinations are named '{}'", scenario.name));
        Require(names.size() <= kMostCombinations,
                fmt::format("a plan has at most {} combinations", kMostCombinations));
        if (const std::string conflict = Conflict(scenario); !conflict.empty()) {
          Require(!setting.name.empty(), fmt::format("{}: {}", source, conflict));
          plan.skipped[scenario.name] = conflict;
          continue;
        }
        plan.Add(scenario, overrides, RoundsOf(matrix));
      }
    }
  }
  Require(!plan.experiments.empty() || !plan.suites.empty(),
          "it has no scenario that can run; name some in 'scenarios'");
}

fs::path PlanPath(const std::string& name_or_path) {
  const fs::path shipped = DataDir() / "qemu/plans" / (name_or_path + ".toml");
  return !fs::is_regular_file(name_or_path) && fs::exists(shipped) ? shipped
                                                                   : fs::path(name_or_path);
}

}  // namespace

std::vector<std::string> PlanNames() {
  return TomlNames(DataDir() / "qemu/plans");
}

bool IsPlan(const std::string& name_or_path) {
  const fs::path path = PlanPath(name_or_path);
  if (!fs::is_regular_file(path)) {
    return false;
  }
  const toml::table table = ParseTomlFile(path, "scenario or plan");
  return std::ranges::any_of(std::array{"scenarios", "setting", "kernels", "suites", "budget"},
                             [&](const char* key) { return table.contains(key); });
}

Plan LoadPlan(const std::string& name_or_path, const PlanChanges& changes) {
  const fs::path path = PlanPath(name_or_path);
  Plan plan{.name = path.stem()};
  Matrix matrix = ReadMatrix(path, plan);
  Apply(changes.kernels, matrix.request);
  try {
    Expand(matrix, changes.overrides, plan);
  } catch (const Error& error) {
    throw BadInput(fmt::format("{}: {}", path.string(), error.what()));
  }
  return plan;
}

}  // namespace fraglab
