#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include <set>

#include "report/formats.h"
#include "tests/util/errors.h"
#include "tests/verdict/runs.h"

namespace fraglab {
namespace {

using nlohmann::json;

TEST(Kcidb, EachTrialIsATestOfItsBuild) {
  fraglab::Run run = RunOf({{"stock", "hE"}, {"patched", ".h"}});
  run.scenarios[0].name = "d@mo";
  for (Trial& trial : run.trials) {
    trial.scenario = "d@mo";
  }
  for (VariantResult& variant : run.variants) {
    variant.key = variant.name;
  }
  const json report = json::parse(ToKcidb(run, "lab"));
  std::vector<json> rows;
  std::set<std::string> ids;
  for (const json& test : report["tests"]) {
    rows.push_back({test["build_id"], test["path"], test["status"], test["waived"]});
    ids.insert(test["id"].get<std::string>());
  }
  EXPECT_EQ(json(rows), json::parse(R"([
    ["lab:stock", "fraglab.d_mo.stock", "FAIL", true],
    ["lab:stock", "fraglab.d_mo.stock", "ERROR", false],
    ["lab:patched", "fraglab.d_mo.patched", "PASS", false],
    ["lab:patched", "fraglab.d_mo.patched", "FAIL", false],
    ["lab:patched", "fraglab.d_mo.verdict", "FAIL", false]])"));
  EXPECT_EQ(ids.size(), rows.size());
  EXPECT_EQ(report["builds"][0]["checkout_id"], report["checkouts"][0]["id"]);
  EXPECT_THAT([&] { ToKcidb(run, "My Lab"); }, Fails(ExitCode::kBadInput, "origin"));
}

}  // namespace
}  // namespace fraglab
