// The main job, and the ways in which it must not come out green.

#include "tests/e2e/guests.h"
#include "util/paths.h"

namespace fraglab {
namespace {

using nlohmann::json;
using testing::AllOf;
using testing::HasSubstr;

constexpr std::string_view kHarmlessPatch = R"(Subject: [PATCH] add a note

diff --git a/Documentation/harmless.txt b/Documentation/harmless.txt
new file mode 100644
--- /dev/null
+++ b/Documentation/harmless.txt
@@ -0,0 +1 @@
+This changes nothing.
)";

uint64_t Total(const json& timeline, const char* key) {
  uint64_t total = 0;
  for (const json& sample : timeline) {
    total += sample[key].get<uint64_t>();
  }
  return total;
}

void ExpectSparseWriteTrial(const json& trial) {
  EXPECT_EQ(trial["link"],
            json({{"type", "ipoib"}, {"mode", "connected"}, {"mtu", 65520}, {"sg", false}}));
  EXPECT_GT(trial["allocation_failures"], 0);
  EXPECT_EQ(trial["client_view"]["checked"], true);
  EXPECT_EQ(Total(trial["timeline"], "failed_allocations"), trial["allocation_failures"]);
  EXPECT_GT(Total(trial["timeline"], trial["variant"] == "stock" ? "rpc_errors" : "fallbacks"), 0);
  if (trial["variant"] == "stock") {
    EXPECT_EQ(trial["outcome"], "corrupt");
    EXPECT_GT(trial["lost_bytes"], 0);
    EXPECT_EQ(trial["damage"].at(0)["kind"], "hole");
    EXPECT_EQ(trial["damage"].at(0)["fate"], "reported");
    EXPECT_GE(trial["explained_bytes"].get<double>(), 0.95 * trial["lost_bytes"].get<double>());
    EXPECT_EQ(trial["failed_writes"].at(0)["caller"], "__ip_append_data");
  } else {
    EXPECT_EQ(trial["outcome"], "clean");
    EXPECT_EQ(trial["lost_bytes"], 0);
  }
}

void ExpectReadStallTrial(const json& trial) {
  EXPECT_EQ(trial["link"]["sg"], true);
  EXPECT_GT(trial["allocation_failures"], 0);
  EXPECT_EQ(trial["lost_bytes"], 0);
  EXPECT_EQ(trial["outcome"], trial["variant"] == "stock" ? "stalled" : "clean");
}

void ExpectReceiveStallTrial(const json& trial) {
  EXPECT_EQ(trial["link"]["sg"], true);
  if (trial["variant"] == "stock") {
    EXPECT_THAT(trial["reason"], HasSubstr("the server cannot receive"));
    EXPECT_EQ(trial["failure_sites"].at(0)["order"], 1);
  } else {
    EXPECT_EQ(trial["outcome"], "clean");
  }
}

TEST_F(Guests, TheDefaultRunShowsTheFix) {
  EXPECT_EQ(RunFraglab({}), 0) << Printed();
  EXPECT_THAT(Printed(),
              AllOf(HasSubstr("sparse-write: fixed"), HasSubstr("nfsd-read-stall: fixed"),
                    HasSubstr("receive-stall: fixed")));
  const json run = Result();

  int restored = 0;
  for (const json& trial : run["trials"]) {
    SCOPED_TRACE(trial["id"]);
    EXPECT_THAT(ReadFile(Latest() / trial["consoles"].at(0)), HasSubstr("Linux version"));
    restored += trial["boot"]["restored"] == true ? 1 : 0;
    EXPECT_GT(trial["pressure"]["from"], trial["boot"]["mount_tried"]);
    if (trial["scenario"] == "sparse-write") {
      ExpectSparseWriteTrial(trial);
    } else if (trial["scenario"] == "nfsd-read-stall") {
      ExpectReadStallTrial(trial);
    } else {
      ExpectReceiveStallTrial(trial);
    }
  }
  EXPECT_EQ(run["trials"].size(), 30);
  EXPECT_LT(run["scenarios"].at(0)["p_value"], 0.01);
  EXPECT_GE(restored, run["accelerator"] == "tcg" ? 24 : 0);

  std::map<std::string, int> failed;
  for (const json& suite : run["suites"]) {
    failed[suite["kind"].get<std::string>() + " " + suite["variant"].get<std::string>()] +=
        suite["failed"].get<int>();
    const std::string test = suite["cases"].back()["name"];
    EXPECT_THAT(ReadFile(Latest() / suite["console"]), HasSubstr(test.substr(test.rfind('.') + 1)));
  }
  for (const std::string kind : {"kunit", "kselftest"}) {
    EXPECT_GT(failed.at(kind + " stock"), 0);
    EXPECT_EQ(failed.at(kind + " patched"), 0);
  }
  for (const char* name : {"report.html", "junit.xml", "results.ktap"}) {
    EXPECT_THAT(ReadFile(Latest() / name), HasSubstr("sparse-write"));
  }
}

TEST_F(Guests, ARunTakesAndRecordsWhatTheUserSaysOfTheGuestsWithNoNetwork) {
  Said({"nightly", "smoke", "--build-only"}, 0);
  env_["FRAGLAB_MIRROR"] = env_["FRAGLAB_SNAPSHOT"] = "file:///nowhere";
  const std::string said =
      Said({"run", "sparse-write", "--suite", "memfrag_module", "--variant", "patched", "--trials",
            "1", "-j1", "--cpus", "2", "--append", "x.y=a,b"},
           0);
  EXPECT_LT(said.find("verdict on sparse-write"), said.find("memfrag_module on patched"));
  const json run = Result();
  const json& trial = run["trials"].at(0);
  EXPECT_THAT(ReadFile(Latest() / trial["consoles"].at(0)),
              AllOf(HasSubstr(" x.y=a,b"), HasSubstr("2 CPUs")));
  EXPECT_THAT(trial["reproduce"], HasSubstr("--cpus 2 --append x.y=a,b"));
  EXPECT_THAT(said, HasSubstr(run["accelerator_reason"].get<std::string>()));
  EXPECT_EQ(run["guest_packages"]["suite"], "bookworm");
  EXPECT_THAT(run["guest_packages"]["opensm"], testing::StartsWith("3."));
  EXPECT_THAT(run["versions"]["qemu"], HasSubstr("QEMU"));
}

TEST_F(Guests, AHarmlessSeriesIsNotFixed) {
  Given("harmless/note.patch", kHarmlessPatch);
  Given("harmless/series", "note.patch\n");
  EXPECT_EQ(RunFraglab({"sparse-write", "--series", "harmless", "--trials", "1"}), 1);
  EXPECT_THAT(Printed(), HasSubstr("sparse-write: not-fixed"));
}

TEST_F(Guests, TwoSeriesThatHoldAreNoWorse) {
  const std::string series = DataDir() / "patches/6.12/fix";
  EXPECT_EQ(
      RunFraglab({"nfsd-read-stall", "--series", series, "--against", series, "--trials", "1"}), 0);
  EXPECT_THAT(Printed(), HasSubstr("nfsd-read-stall: no-worse (weak)"));
  EXPECT_EQ(Result()["variants"].at(0)["role"], "baseline");
}

TEST_F(Guests, WithoutPressureItIsInconclusive) {
  EXPECT_EQ(RunFraglab({"sparse-write", "--set", "pressure.kind=none", "--trials", "2", "--fresh",
                        "--json"}),
            3);
  const json run = json::parse(Printed());
  EXPECT_EQ(run["scenarios"].at(0)["verdict"], "inconclusive");
  EXPECT_EQ(run["trials"].size(), 4);
  for (const json& trial : run["trials"]) {
    EXPECT_EQ(trial["outcome"], "not-exercised");
    EXPECT_EQ(trial["boot"]["restored"], false) << "in spite of --fresh";
  }
}

TEST_F(Guests, TheEthernetLinkIsNamedInTheResult) {
  EXPECT_EQ(RunFraglab({"sparse-write", "--set", "link.type=ethernet", "--trials", "1"}), 0);
  EXPECT_EQ(Result()["trials"].at(0)["link"]["type"], "ethernet");
}

TEST_F(Guests, APatchThatDoesNotApplyIsNamedWithItsHunk) {
  Given("bad/stale.patch", R"(--- a/net/ipv4/ip_output.c
+++ b/net/ipv4/ip_output.c
@@ -100,3 +100,3 @@
 no such
-line
+text
 here
)");
  Given("bad/series", "stale.patch\n");
  const Output output = Fraglab({"run", "--series", "bad"});
  EXPECT_EQ(output.status, 2);
  EXPECT_THAT(output.err,
              AllOf(HasSubstr("stale.patch"), HasSubstr("hunk"), HasSubstr("ip_output.c")));
}

}  // namespace
}  // namespace fraglab
