#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>

#include "report/checks.h"
#include "report/formats.h"
#include "report/legible.h"
#include "util/hash.h"
#include "util/regex.h"
#include "util/text.h"

namespace fraglab {
namespace {

using Json = nlohmann::ordered_json;

constexpr size_t kLongestExcerpt = 16384;
// Raise it with any change to the issue's fields: KCIDB goes by the highest version.
constexpr int kIssueVersion = 1;

// A dot begins a level, so those of versions, as in sparse-write@7.3, must go.
std::string TestPath(const Run& run, const std::string& name) {
  std::string scenario;
  for (const ScenarioResult& candidate : run.scenarios) {
    if ((name + ".").starts_with(candidate.name + ".") && candidate.name.size() > scenario.size()) {
      scenario = candidate.name;
    }
  }
  std::string rest = name.substr(scenario.size());
  std::ranges::replace(scenario, '.', '_');
  while (RE2::Replace(&rest, R"((\d)\.(\d))", R"(\1_\2)")) {
  }
  std::string path = "fraglab." + scenario + rest;
  RE2::GlobalReplace(&path, RE2(R"([^\w.-]|\.\B)", RE2::Latin1), "_");
  return path;
}

Json TestOf(const Run& run, const CheckGroup& group, const TestCheck& check) {
  // In the order of CheckStatus.
  constexpr std::array kWords = {"PASS", "FAIL", "SKIP", "FAIL", "ERROR"};
  return {{"path", TestPath(run, group.name + (group.repeats ? "" : "." + check.name))},
          {"status", kWords.at(static_cast<size_t>(check.status))},
          {"comment", OneLine(check.name + ": " + check.message)},
          {"duration", check.seconds},
          {"log_excerpt", Printable(check.log).substr(0, kLongestExcerpt)},
          {"environment", {{"comment", OneLine("QEMU with " + run.accelerator)}}}};
}

Json CheckoutOf(const VariantResult& variant) {
  Json checkout = {{"comment", OneLine(fmt::format("{}, {}", variant.release, variant.name))},
                   {"valid", true},
                   {"misc", {{"patches", variant.patches}}}};
  // The schema has no room for the hashes of a SHA-256 repository.
  if (FullMatch(variant.commit, "[0-9a-f]{40}")) {
    checkout["git_commit_hash"] = variant.commit;
    // That of any patches is of their text, and a run keeps only their names.
    if (variant.patches.empty()) {
      checkout["patchset_hash"] = "";
    }
  }
  return checkout;
}

}  // namespace

std::string ToKcidb(const Run& run, const std::string& origin) {
  Require(FullMatch(origin, "[a-z0-9_]+"),
          "a KCIDB origin has only lower-case letters, digits and '_'");
  // KCIDB mixes the fields of objects that share an id, so a cached build is a new one in each run.
  const std::string run_id =
      origin + ":" + Hasher().Add(run.started).Add(std::to_string(run.seed)).Add(run.command).Hex();
  const auto build_id = [&](const VariantResult& variant) {
    return run_id + "-" + Hasher().Add(variant.name).Add(variant.kernel).Add(variant.key).Hex();
  };
  const std::string issue_id = origin + ":fraglab-expected-failure";
  Json report = {{"version", {{"major", 5}, {"minor", 3}}}};
  const auto add = [&](const char* list, const std::string& id, const Json& fields) {
    report[list].push_back({{"id", id}, {"origin", origin}});
    report[list].back().update(fields);
  };
  const auto add_dated = [&](const char* list, const std::string& id, Json fields) {
    if (!run.started.empty()) {
      fields["start_time"] = run.started;
    }
    add(list, id, fields);
  };
  for (const VariantResult& variant : run.variants) {
    add_dated("checkouts", build_id(variant), CheckoutOf(variant));
    add_dated("builds", build_id(variant),
              {{"checkout_id", build_id(variant)},
               {"architecture", "x86_64"},
               {"config_name", run.debug ? "fraglab-debug" : "fraglab"},
               {"status", "PASS"},
               {"misc", {{"key", variant.key}}}});
  }
  for (const CheckGroup& group : ChecksOf(run)) {
    // What is about the whole run goes with its last build: KCIDB has no other place for it.
    if (group.build == nullptr && run.variants.empty()) {
      continue;
    }
    const VariantResult& build = group.build != nullptr ? *group.build : run.variants.back();
    // A suite that crashed has two checks of one name.
    std::map<std::string, int> seen;
    for (const TestCheck& check : group.checks) {
      Json test = TestOf(run, group, check);
      test["build_id"] = build_id(build);
      const std::string unique = check.name + std::string(seen[check.name]++, '+');
      const std::string id = run_id + "-" + Hasher().Add(group.name).Add(unique).Hex();
      add_dated("tests", id, test);
      if (check.status == CheckStatus::kExpectedFailure) {
        add("incidents", id,
            {{"issue_id", issue_id},
             {"issue_version", kIssueVersion},
             {"test_id", id},
             {"present", true}});
      }
    }
  }
  if (report.contains("incidents")) {
    add("issues", issue_id,
        {{"version", kIssueVersion},
         {"comment", "Expected failure: the test reproduces a known problem on this kernel"},
         {"culprit", {{"code", true}, {"tool", false}, {"harness", false}}}});
  }
  return report.dump(1, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace fraglab
