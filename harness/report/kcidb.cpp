#include <fmt/format.h>
#include <nlohmann/json.hpp>
#include <re2/re2.h>

#include "report/checks.h"
#include "report/formats.h"
#include "report/legible.h"
#include "util/hash.h"
#include "util/text.h"

namespace fraglab {
namespace {

using Json = nlohmann::ordered_json;

constexpr size_t kLongestExcerpt = 16384;

Json TestOf(const CheckGroup& group, const TestCheck& check) {
  // In the order of CheckStatus.
  constexpr std::array kWords = {"PASS", "FAIL", "SKIP", "FAIL", "ERROR"};
  std::string path = "fraglab." + group.name + (group.repeats ? "" : "." + check.name);
  RE2::GlobalReplace(&path, RE2(R"([^\w.-]|\.\B)", RE2::Latin1), "_");
  return {{"path", path},
          {"status", kWords.at(static_cast<size_t>(check.status))},
          {"waived", check.status == CheckStatus::kExpectedFailure},
          {"comment", OneLine(check.name + ": " + check.message)},
          {"duration", check.seconds},
          {"log_excerpt", Printable(check.log).substr(0, kLongestExcerpt)}};
}

}  // namespace

std::string ToKcidb(const Run& run, const std::string& origin) {
  Require(RE2::FullMatch(origin, "[a-z0-9_]+"),
          "a KCIDB origin has only lower-case letters, digits and '_'");
  const std::string run_id =
      Hasher().Add(run.started).Add(std::to_string(run.seed)).Add(run.command).Hex();
  Json report = {{"version", {{"major", 4}, {"minor", 3}}},
                 {"checkouts", Json::array()},
                 {"builds", Json::array()},
                 {"tests", Json::array()}};
  const auto add = [&](const char* list, const std::string& id, const Json& fields) {
    report[list].push_back({{"id", origin + ":" + id}, {"origin", origin}});
    report[list].back().update(fields);
  };
  for (const VariantResult& variant : run.variants) {
    add("checkouts", variant.key,
        {{"comment", fmt::format("{}, {}", variant.release, variant.name)},
         {"valid", true},
         {"misc", {{"patches", variant.patches}}}});
    add("builds", variant.key,
        {{"checkout_id", origin + ":" + variant.key},
         {"architecture", "x86_64"},
         {"config_name", run.debug ? "fraglab-debug" : "fraglab"},
         {"valid", true}});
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
      Json test = TestOf(group, check);
      test["build_id"] = origin + ":" + build.key;
      test["environment"] = {{"comment", "QEMU with " + run.accelerator}};
      const std::string unique = check.name + std::string(seen[check.name]++, '+');
      add("tests", run_id + "-" + Hasher().Add(group.name).Add(unique).Hex(), test);
    }
  }
  return report.dump(1, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace fraglab
