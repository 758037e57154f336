// One trial of each way to mount, to apply pressure and to fail.

#include "tests/e2e/guests.h"

namespace fraglab {
namespace {

using nlohmann::json;
using testing::HasSubstr;

class Catalogue : public Guests {
 protected:
  json TrialsOnStock(std::vector<std::string> arguments, int status = 0) {
    arguments.insert(arguments.end(), {"--variant", "stock", "--trials", "1"});
    EXPECT_EQ(RunFraglab(arguments), status) << Printed();
    return Result()["trials"];
  }
};

TEST_F(Catalogue, AResetLosesDataSilentlyOnlyOnAnAsyncExport) {
  const json trials = TrialsOnStock(
      {"async-export-crash", "--set", "mount.version=4.2", "--set", "mount.proto=rdma"});
  EXPECT_THAT(trials.at(0)["mount"], testing::ContainsRegex("vers=4.2.*proto=rdma"));
  EXPECT_EQ(trials.at(0)["damage"].at(0)["fate"], "silent");
  EXPECT_EQ(trials.at(1)["outcome"], "clean");
}

TEST_F(Catalogue, FioFindsTheBlocksThatInjectedFailuresLose) {
  const json trial = TrialsOnStock({"fio-verify", "--set", "pressure.kind=fail_page_alloc"}).at(0);
  EXPECT_GT(trial["pressure"]["injected"], 0);
  EXPECT_EQ(trial["counters"]["server.fio_bad_blocks"], trial["lost_bytes"].get<int>() / 4096);
}

TEST_F(Catalogue, AMountThatDoesNotWaitForTheLinkFails) {
  const json trial = TrialsOnStock({"late-link", "--case", "sm"}).at(0);
  EXPECT_THAT(trial["reason"], HasSubstr("before the link was ready"));
  EXPECT_THAT(trial["reproduce"], HasSubstr("--case sm"));
}

TEST_F(Catalogue, ACommandThatFailsIsAFinding) {
  const json trial =
      TrialsOnStock({"rnr-retry", "--set", "workload.client=echo $SERVER; false"}, 1).at(0);
  EXPECT_EQ(trial["output"], "192.0.2.1\n");
  EXPECT_EQ(trial["outcome"], "failed");
}

TEST_F(Catalogue, AStallSaysWhyWithOnlySinglePagesFree) {
  // The pressure outlasts the first look at the stalled guests, however late the stall begins.
  const json trial = TrialsOnStock({"tcp-write-stall", "--set", "pressure.order=1", "--set",
                                    "pressure.seconds=9", "--set", "workload.timeout=4"})
                         .at(0);
  EXPECT_THAT(Printed(), HasSubstr("the client cannot send"));
  EXPECT_THAT(trial["stall"]["reason"], HasSubstr("no such block free"));
  for (const char* heading : {"free blocks", "memory", "TCP", "RPC tasks", "RPC transports",
                              "qdiscs", "queue pairs", "blocked tasks"}) {
    EXPECT_TRUE(trial["stall"]["state"].contains(std::string("client: ") + heading)) << heading;
  }
}

TEST_F(Catalogue, ReproduceRepeatsTheTrialAndTheSuite) {
  ASSERT_EQ(RunFraglab({"rnr-retry", "--set", "workload.server=", "--set",
                        "workload.client=ip -o link show eth0", "--set", "link.mtu=1400", "--suite",
                        "memfrag", "--variant", "patched", "--trials", "1", "--fresh"}),
            0);
  const json first = Result();
  Sh(first["trials"].at(0)["reproduce"]);
  for (const char* key : {"id", "seed", "output", "link", "reproduce"}) {
    EXPECT_EQ(Result()["trials"].at(0)[key], first["trials"][0][key]) << key;
  }
  EXPECT_THAT(first["trials"][0]["reproduce"], HasSubstr("--fresh"));
  Sh(first["suites"].at(0)["reproduce"]);
  EXPECT_EQ(Result()["suites"].at(0)["reproduce"], first["suites"][0]["reproduce"]);
  EXPECT_EQ(Result()["trials"], json::array());
}

}  // namespace
}  // namespace fraglab
