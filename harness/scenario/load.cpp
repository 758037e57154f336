#include "scenario/load.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <sstream>

#include "scenario/conflicts.h"
#include "scenario/keys.h"
#include "scenario/toml_file.h"
#include "util/paths.h"
#include "util/text.h"

namespace fraglab {
namespace {

constexpr size_t kMostCases = 128;
constexpr size_t kMostAxes = 6;

fs::path Catalogue() {
  return DataDir() / "qemu/scenarios";
}

fs::path Locate(const std::string& name) {
  if (name.find('/') != std::string::npos || name.ends_with(".toml")) {
    return name;
  }
  const fs::path shipped = Catalogue() / (name + ".toml");
  if (!fs::exists(shipped) && !fs::is_regular_file(name)) {
    throw BadInput(fmt::format("unknown scenario '{}' (`fraglab list` shows all){}", name,
                               DidYouMean(name, ScenarioNames())));
  }
  return fs::exists(shipped) ? shipped : fs::path(name);
}

// A key of a case that is given several values.
struct Axis {
  std::string key;
  const toml::array* values;
};

// All but `except`, which is the caller's to read. Lists are refused unless there are `axes`.
void ReadKeys(const toml::table& table, std::string_view except, Scenario& scenario,
              std::vector<Axis>* axes = nullptr) {
  const std::function<void(const toml::node&, const std::string&)> read =
      [&](const toml::node& node, const std::string& key) {
        if (const toml::table* children = node.as_table()) {
          for (const auto& [name, child] : *children) {
            read(child, key + "." + std::string(name.str()));
          }
        } else if (axes != nullptr && node.is_array() && !node.as_array()->empty()) {
          axes->push_back({key, node.as_array()});
        } else {
          Visit(node, key, [&](const auto&, const auto& text) { Set(scenario, key, text); });
        }
      };
  for (const auto& [name, node] : table) {
    if (name == "fault") {
      for (const toml::node* entry : Items(node)) {
        const Fields fields = FieldsOf(scenario.faults.emplace_back());
        Visit(*entry, "fault",
              [&](const auto& key, const auto& text) { SetField(fields, key, text); });
      }
    } else if (name == "share" || name == "package") {
      const fs::path folder = fs::path(*node.source().path).parent_path();
      for (const toml::node* item : Items(node)) {
        Visit(*item, std::string(name.str()), [&](const std::string& key, const std::string& text) {
          Set(scenario, key, key == "share" ? (folder / text).string() : text);
        });
      }
    } else if (name != except) {
      read(node, std::string(name.str()));
    }
  }
}

// Adds a case for each combination of values, named after them in the file's order.
void AddCombinations(const Scenario& part, std::span<const Axis> axes, const toml::node& entry,
                     std::vector<Scenario>& cases) {
  if (axes.empty()) {
    if (std::ranges::count(cases, part.case_name, &Scenario::case_name) > 0) {
      throw ErrorAt(entry, fmt::format("two cases are named '{}'", part.case_name));
    }
    if (cases.size() == kMostCases) {
      throw ErrorAt(entry, fmt::format("a scenario has at most {} cases", kMostCases));
    }
    cases.push_back(part);
    return;
  }
  for (const toml::node& value : *axes.front().values) {
    Scenario cell = part;
    Visit(value, axes.front().key, [&](const std::string& key, const std::string& text) {
      Set(cell, key, text);
      Require(IsPlainWord(text), "a value in a list names its case, and so must be a plain word");
      cell.case_name += "-" + text;
    });
    AddCombinations(cell, axes.subspan(1), entry, cases);
  }
}

std::vector<Scenario> ReadCases(const toml::node& node, const Scenario& shared) {
  std::vector<Scenario> cases;
  for (const toml::node* entry : Items(node)) {
    Scenario part = shared;
    part.case_name = NameOf(*entry, "case");
    part.description.clear();
    std::vector<Axis> axes;
    ReadKeys(*entry->as_table(), "name", part, &axes);
    if (axes.size() > kMostAxes) {
      throw ErrorAt(*entry, fmt::format("a case has at most {} lists", kMostAxes));
    }
    std::ranges::sort(axes, [](const Axis& a, const Axis& b) {
      return a.values->source().begin < b.values->source().begin;
    });
    AddCombinations(part, axes, *entry, cases);
  }
  return cases;
}

void Override(Scenario& scenario, const std::string& assignment) {
  const size_t equals = assignment.find('=');
  if (equals == std::string::npos) {
    throw BadInput(fmt::format("--set {}: write it as KEY=VALUE", assignment));
  }
  try {
    Set(scenario, std::string(Trim(assignment.substr(0, equals))),
        std::string(Trim(assignment.substr(equals + 1))));
  } catch (const Error& error) {
    throw BadInput(fmt::format("--set {}: {}", assignment, error.what()));
  }
}

}  // namespace

std::string ScenarioFile(const Scenario& scenario) {
  toml::table table;
  for (const auto& [key, value] : OwnSettings(scenario)) {
    const size_t dot = key.find('.');
    toml::table& section =
        dot == std::string::npos
            ? table
            : *table.emplace<toml::table>(key.substr(0, dot)).first->second.as_table();
    section.insert(key.substr(dot + 1), value);
  }
  std::ostringstream text;
  text << table << "\n";
  return text.str();
}

std::vector<std::string> ScenarioNames() {
  return TomlNames(Catalogue());
}

Scenario ReadScenario(const std::string& name_or_path, const std::vector<std::string>& overrides) {
  const fs::path path = Locate(name_or_path);
  const toml::table table = ParseTomlFile(path, "scenario");
  Scenario scenario{.name = path.stem(), .source = name_or_path};
  ReadKeys(table, "case", scenario);
  if (const toml::node* cases = table.get("case")) {
    scenario.cases = ReadCases(*cases, scenario);
  }
  // Before the overrides, as the command that repeats one trial of a search turns the search off.
  for (const Scenario& part : scenario.Parts()) {
    Require(part.stable_mtu.empty() || part.search.from != 0,
            path.string() + ": expect.stable_mtu needs search.from");
  }
  for (const std::string& assignment : overrides) {
    Override(scenario, assignment);
    for (Scenario& part : scenario.cases) {
      Override(part, assignment);
    }
  }
  return scenario;
}

Scenario LoadScenario(const std::string& name_or_path, const std::vector<std::string>& overrides,
                      const std::string& case_name) {
  Scenario scenario = ReadScenario(name_or_path, overrides);
  if (!case_name.empty()) {
    std::vector<std::string> names;
    names.reserve(scenario.cases.size());
    for (const Scenario& part : scenario.cases) {
      names.push_back(part.case_name);
    }
    std::erase_if(scenario.cases, [&](const auto& part) { return part.case_name != case_name; });
    Require(!scenario.cases.empty(),
            fmt::format("{} has no case '{}'{}{}", scenario.name, case_name,
                        names.empty() ? "" : ", only ", fmt::join(names, ", ")));
  }
  const std::string conflict = Conflict(scenario);
  Require(conflict.empty(), fmt::format("{}: {}", Locate(name_or_path).string(), conflict));
  return scenario;
}

}  // namespace fraglab
