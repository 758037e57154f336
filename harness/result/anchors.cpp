#include "result/anchors.h"

#include <fmt/format.h>

#include <cctype>

namespace fraglab {
namespace {

// Different names stay different, in characters that a URL's fragment takes as they are.
std::string Below(std::string anchor, std::string_view name) {
  anchor += '/';
  for (const unsigned char c : name) {
    if (std::isalnum(c) != 0 ||
        std::string_view("-_.+@:,").find(static_cast<char>(c)) != std::string_view::npos) {
      anchor += static_cast<char>(c);
    } else {
      anchor += c == ' ' ? "=" : fmt::format("~{:02X}", c);
    }
  }
  return anchor;
}

}  // namespace

std::string AnchorOf(const ScenarioResult& scenario) {
  return Below("scenario", scenario.name);
}

std::string AnchorOf(const ScenarioResult& scenario, const ScenarioResult& part) {
  return &part == &scenario ? AnchorOf(scenario) : Below(AnchorOf(scenario), part.name);
}

std::string AnchorOf(const Trial& trial) {
  return Below("trial", trial.id);
}

std::string AnchorOf(const Suite& suite) {
  return Below(Below("suite", suite.kernel.empty() ? suite.name : suite.name + "@" + suite.kernel),
               suite.variant);
}

std::string AnchorOf(const HuntFinding& finding) {
  return Below(Below(Below("finding", finding.scenario), finding.variant), finding.signature);
}

std::vector<std::string> AnchorsOf(std::span<const SuiteCase> tests, const std::string& owner) {
  std::map<std::string_view, size_t> seen;
  std::vector<std::string> anchors;
  for (const SuiteCase& test : tests) {
    const size_t count = ++seen[test.name];
    anchors.push_back(Below(owner, test.name) + (count > 1 ? fmt::format("/{}", count) : ""));
  }
  return anchors;
}

}  // namespace fraglab
