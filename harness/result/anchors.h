// The ids in report.html. They follow from names, so the index of nights can link to them, and a
// link that was mailed outlives a redrawing.
#pragma once

#include <span>

#include "result/run.h"

namespace fraglab {

// Words, and the id to which they lead, if any.
struct Mention {
  std::string text;
  std::string anchor;
};

std::string AnchorOf(const ScenarioResult& scenario);
// Of one of its cases, or of the scenario if `part` is that.
std::string AnchorOf(const ScenarioResult& scenario, const ScenarioResult& part);
std::string AnchorOf(const Trial& trial);
std::string AnchorOf(const Suite& suite);
std::string AnchorOf(const HuntFinding& finding);
// One for each test of a suite or a trial, whose anchor is `owner`. Tests can share a name.
std::vector<std::string> AnchorsOf(std::span<const SuiteCase> tests, const std::string& owner);

}  // namespace fraglab
