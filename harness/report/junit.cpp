#include <fmt/format.h>
#include <pugixml.hpp>

#include <algorithm>
#include <set>
#include <sstream>

#include "report/checks.h"
#include "report/formats.h"
#include "report/legible.h"
#include "util/text.h"

namespace fraglab {
namespace {

using CaseNames = std::set<std::pair<std::string, std::string>>;

void Set(pugi::xml_node node, const char* name, std::string_view value) {
  node.append_attribute(name) = OneLine(value).c_str();
}

void SetSeconds(pugi::xml_node node, double seconds) {
  Set(node, "time", fmt::format("{:.3f}", seconds));
}

void AddCounts(pugi::xml_node node, const std::vector<TestCheck>& checks) {
  const auto add = [&](const char* name, size_t count) {
    pugi::xml_attribute total = node.attribute(name);
    (total ? total : node.append_attribute(name)) = total.as_ullong() + count;
  };
  add("tests", checks.size());
  add("failures", std::ranges::count(checks, CheckStatus::kFailure, &TestCheck::status));
  add("errors", std::ranges::count(checks, CheckStatus::kError, &TestCheck::status));
  add("skipped", std::ranges::count(checks, CheckStatus::kSkip, &TestCheck::status));
}

// GitLab keeps only the first of the cases that share a classname and a name.
std::string Unique(const std::string& classname, const std::string& name, CaseNames& taken) {
  std::string unique = name;
  for (int n = 2; !taken.emplace(classname, unique).second; ++n) {
    unique = fmt::format("{} ({})", name, n);
  }
  return unique;
}

void AddResult(pugi::xml_node test, const TestCheck& check) {
  const auto add = [&](const char* element) {
    pugi::xml_node node = test.append_child(element);
    Set(node, "message", check.message);
    node.text() = Printable(check.message + "\n" + check.log).c_str();
  };
  const auto print = [&](const std::string& text) {
    test.append_child("system-out").text() = Printable(text + "\n" + check.log).c_str();
  };
  switch (check.status) {
    case CheckStatus::kFailure:
      return add("failure");
    case CheckStatus::kError:
      return add("error");
    case CheckStatus::kSkip:
      return add("skipped");
    case CheckStatus::kExpectedFailure:
      return print("expected failure: " + check.message);
    case CheckStatus::kPass:
      if (!check.message.empty() || !check.log.empty()) {
        print(check.message);
      }
  }
}

}  // namespace

std::string ToJunit(const Run& run) {
  pugi::xml_document document;
  pugi::xml_node root = document.append_child("testsuites");
  Set(root, "name", "fraglab");
  SetSeconds(root, run.seconds);
  CaseNames taken;
  for (const CheckGroup& group : ChecksOf(run)) {
    pugi::xml_node suite = root.append_child("testsuite");
    Set(suite, "name", group.name);
    AddCounts(suite, group.checks);
    AddCounts(root, group.checks);
    for (const TestCheck& check : group.checks) {
      pugi::xml_node test = suite.append_child("testcase");
      Set(test, "classname", group.name);
      Set(test, "name", Unique(OneLine(group.name), OneLine(check.name), taken));
      SetSeconds(test, check.seconds);
      AddResult(test, check);
    }
  }
  std::ostringstream out;
  document.save(out, "  ");
  return out.str();
}

}  // namespace fraglab
