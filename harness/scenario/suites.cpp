#include "scenario/suites.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "scenario/toml_file.h"
#include "util/paths.h"
#include "util/text.h"

namespace fraglab {
namespace {

std::vector<SuiteSpec> AllSuites() {
  const std::string path = DataDir() / "qemu/suites.toml";
  const toml::table file = ParseTomlFile(path, "suite list");
  if (!file["suite"].is_array_of_tables()) {
    throw BadInput(path + " lists no [[suite]]");
  }
  std::vector<SuiteSpec> suites;
  for (const toml::node& node : *file["suite"].as_array()) {
    const toml::node_view entry(node);
    SuiteSpec suite{.name = entry["name"].value_or(""),
                    .kind = Parse<SuiteKind>(entry["kind"].value_or("")),
                    .target = entry["target"].value_or(""),
                    .from_kernel = entry["from_kernel"].value_or(false),
                    .needs_rig = entry["needs_rig"].value_or(false),
                    .icount = entry["icount"].value_or(false),
                    .timeout = entry["timeout"].value_or(120.0)};
    if (suite.name.empty() || suite.target.empty()) {
      throw BadInput(
          fmt::format("{}:{}: a suite needs a name and a target", path, node.source().begin.line));
    }
    if (const toml::array* prefixes = entry["needs_fix"].as_array()) {
      for (const toml::node& prefix : *prefixes) {
        suite.needs_fix.emplace_back(prefix.value_or(""));
      }
    }
    suites.push_back(suite);
  }
  return suites;
}

}  // namespace

std::vector<SuiteSpec> LoadSuites(const std::vector<std::string>& names) {
  std::vector<SuiteSpec> chosen;
  std::vector<std::string> known;
  for (const SuiteSpec& suite : AllSuites()) {
    known.push_back(suite.name);
    if (names.empty() ? !suite.from_kernel : std::ranges::count(names, suite.name) > 0) {
      chosen.push_back(suite);
    }
  }
  for (const std::string& name : names) {
    if (std::ranges::count(known, name) == 0) {
      throw BadInput(fmt::format("unknown suite '{}': the suites are {}{}", name,
                                 fmt::join(known, ", "), DidYouMean(name, known)));
    }
  }
  return chosen;
}

bool NeedsFix(const SuiteSpec& suite, const std::string& case_name) {
  return std::ranges::any_of(suite.needs_fix, [&](const std::string& prefix) {
    return ("." + case_name).find("." + prefix) != std::string::npos;
  });
}

}  // namespace fraglab
