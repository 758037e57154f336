#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include <map>
#include <set>

#include "report/formats.h"
#include "tests/util/errors.h"
#include "tests/verdict/runs.h"

namespace fraglab {
namespace {

using nlohmann::json;

fraglab::Run RunNamed(const std::string& scenario) {
  fraglab::Run run = RunOf({{"stock", "hE"}, {"patched", ".h"}});
  run.started = "2026-01-02T03:04:05Z";
  run.scenarios[0].name = scenario;
  for (Trial& trial : run.trials) {
    trial.scenario = scenario;
  }
  return run;
}

json Submission(const fraglab::Run& run) {
  return json::parse(ToKcidb(run, "lab"));
}

TEST(Kcidb, EachTrialIsATestOfItsBuildAndAnExpectedFailureHasAnIncident) {
  const json report = Submission(RunNamed("d@mo"));
  EXPECT_EQ(report["version"], json({{"major", 5}, {"minor", 3}}));
  std::map<json, json> checkouts;
  for (const json& checkout : report["checkouts"]) {
    checkouts[checkout["id"]] = checkout["comment"];
  }
  std::map<json, json> builds;
  for (const json& build : report["builds"]) {
    EXPECT_EQ(build.at("status"), "PASS");
    builds[build["id"]] = checkouts.at(build["checkout_id"]);
  }
  std::set<json> expected;
  for (const json& incident : report.at("incidents")) {
    EXPECT_EQ(incident["issue_id"], report.at("issues").at(0)["id"]);
    EXPECT_EQ(incident["issue_version"], report.at("issues").at(0)["version"]);
    expected.insert(incident["test_id"]);
  }
  std::vector<json> rows;
  std::set<json> ids;
  for (const json& test : report["tests"]) {
    rows.push_back(
        {builds.at(test["build_id"]), test["path"], test["status"], expected.contains(test["id"])});
    ids.insert(test["id"]);
  }
  EXPECT_EQ(json(rows), json::parse(R"([
    [", stock", "fraglab.d_mo.stock", "FAIL", true],
    [", stock", "fraglab.d_mo.stock", "ERROR", false],
    [", patched", "fraglab.d_mo.patched", "PASS", false],
    [", patched", "fraglab.d_mo.patched", "FAIL", false],
    [", patched", "fraglab.d_mo.verdict", "FAIL", false]])"));
  EXPECT_EQ(ids.size(), rows.size());
  EXPECT_FALSE(Submission(RunOf({{"patched", ".."}})).contains("issues"));
  EXPECT_THAT([&] { ToKcidb({}, "My Lab"); }, Fails(ExitCode::kBadInput, "origin"));
}

TEST(Kcidb, AVersionsDotAddsNoLevel) {
  fraglab::Run run = RunNamed("demo+v4.1@6.12.y");
  run.suites = {{.name = "net", .kind = "kunit", .variant = "stock", .cases = {{"gso.v1.2.3"}}}};
  const json tests = Submission(run)["tests"];
  EXPECT_EQ(tests[0]["path"], "fraglab.kunit.net.stock.gso.v1_2_3");
  EXPECT_EQ(tests.back()["path"], "fraglab.demo_v4_1_6_12_y.verdict");
}

TEST(Kcidb, TimesAndHashesAreGivenWhereTheyAreKnown) {
  fraglab::Run run = RunNamed("demo");
  const std::string commit(40, 'a');
  run.variants.push_back({.name = "bare", .commit = commit});
  run.variants.push_back({.name = "rigged", .patches = {"0001-rxe.patch"}, .commit = commit});
  const json report = Submission(run);
  std::vector<json> hashes;
  for (const json& checkout : report["checkouts"]) {
    hashes.push_back(json::array(
        {checkout.value("git_commit_hash", "-"), checkout.value("patchset_hash", "-")}));
  }
  EXPECT_THAT(hashes, testing::ElementsAre(json({"-", "-"}), json({"-", "-"}), json({commit, ""}),
                                           json({commit, "-"})));
  for (const char* list : {"checkouts", "builds", "tests"}) {
    EXPECT_EQ(report[list][0].at("start_time"), run.started);
  }
  run.started = "2026-01-03T03:04:05Z";
  EXPECT_NE(Submission(run)["builds"][0]["id"], report["builds"][0]["id"]);
}

}  // namespace
}  // namespace fraglab
