#include "campaign/plan.h"

#include <fmt/format.h>

#include <set>

#include "kernel/variants.h"
#include "scenario/conflicts.h"
#include "scenario/debug.h"
#include "scenario/keys.h"
#include "scenario/load.h"
#include "scenario/toml_file.h"
#include "util/hash.h"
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
      {"trials", IntField(plan.rounds, 1, kMostTrials)},
      {"budget", {[&](const std::string& text) { plan.budget = ParseDuration(text); }}},
      {"keep", IntField(plan.keep, 0, 100000)},
      {"setting", {[](const std::string&) { throw BadInput("write it as a [[setting]] table"); }}}};
  for (const auto& [name, node] : ParseTomlFile(path, "plan")) {
    const bool list =
        name == "kernels" || name == "scenarios" || name == "variants" || name == "setting";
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

void Expand(const Matrix& matrix, Plan& plan) {
  std::set<std::string> names;
  for (const std::string& kernel : matrix.kernels) {
    for (const Setting& setting : matrix.settings) {
      for (const std::string& source :
           setting.scenarios.empty() ? matrix.scenarios : setting.scenarios) {
        Scenario scenario = ReadScenario(source, setting.overrides);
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
        plan.subjects.push_back({matrix.request.debug ? ForDebugKernel(scenario) : scenario,
                                 setting.overrides,
                                 {matrix.request},
                                 kernel});
        plan.subjects.back().machines.kernels.source = kernel;
      }
    }
  }
  Require(!plan.subjects.empty(), "it has no scenario that can run; name some in 'scenarios'");
}

}  // namespace

std::string Plan::Fingerprint() const {
  Hasher hasher;
  hasher.Add(std::to_string(rounds));
  for (const Subject& subject : subjects) {
    hasher.Add(subject.scenario.name)
        .Add(fmt::format("{}", fmt::join(subject.machines.kernels.variants, " ")));
    for (const Scenario& part : subject.scenario.Parts()) {
      hasher.Add(part.case_name);
      // Only what departs from the defaults, so that a new key leaves the hash as it was.
      const auto defaults = Settings({});
      for (const auto& [key, value] : Settings(part)) {
        if (key != "description" && (!defaults.contains(key) || defaults.at(key) != value)) {
          hasher.Add(key).Add(value);
        }
      }
      for (const Fault& fault : part.faults) {
        hasher
            .Add(fmt::format("{} {} {}{}", fault.guest, fault.after, fault.action,
                             fault.early ? " early" : ""))
            .Add(fault.command);
      }
    }
  }
  return hasher.Hex();
}

Plan LoadPlan(const std::string& name_or_path) {
  const fs::path shipped = DataDir() / "qemu/plans" / (name_or_path + ".toml");
  const bool by_name = !fs::is_regular_file(name_or_path) && fs::exists(shipped);
  const fs::path path = by_name ? shipped : fs::path(name_or_path);
  Plan plan{.name = path.stem()};
  const Matrix matrix = ReadMatrix(path, plan);
  try {
    Expand(matrix, plan);
  } catch (const Error& error) {
    throw BadInput(fmt::format("{}: {}", path.string(), error.what()));
  }
  return plan;
}

}  // namespace fraglab
