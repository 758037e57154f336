// Nights with real guests: killed and resumed, sharded and merged, and with a harness error.

#include "tests/e2e/guests.h"

namespace fraglab {
namespace {

using nlohmann::json;
using testing::HasSubstr;

class Nightly : public Guests {
 protected:
  Nightly() {
    env_["TMPDIR"] = dir();
    Given("plan.toml", "scenarios = ['quick.toml']\ntrials = 2\n");
    Given("quick.toml", kQuick);
  }

  json Night(const fs::path& folder) const {
    return json::parse(ReadFile(dir() / folder / "run.json"));
  }

  static json Essence(const json& run) {
    json rows;
    for (const json& trial : run["trials"]) {
      rows.push_back({trial["id"], trial["seed"], trial["outcome"]});
    }
    return {rows, run["scenarios"].at(0)["verdict"]};
  }

  static constexpr const char* kQuick =
      "workload.size = '1M'\nevidence.allocation_failures = 0\n"
      "expect = { stock = 'clean', patched = 'clean' }\n";
};

TEST_F(Nightly, AKilledNightResumedIsTheSameAsItsShardsMerged) {
  const fs::path night = "results/nightly/plan/latest";
  const auto begun = [&] {
    return fs::exists(dir() / night / "run.json") && !Night(night)["trials"].empty();
  };
  ASSERT_EQ(SignalWhen({"nightly", "plan.toml", "--seed", "5", "-j", "1"}, SIGKILL, begun),
            128 + SIGKILL);
  EXPECT_TRUE(Eventually([&] { return ProcessesNaming(dir()).empty(); }));
  const json before = Night(night)["trials"];
  ASSERT_LT(before.size(), 4);

  EXPECT_THAT(Fraglab({"nightly", "plan.toml", "--resume", "--seed", "6"}).err,
              HasSubstr("seeds are 5 and 6"));
  const Output resumed = Fraglab({"nightly", "plan.toml", "--resume"});
  EXPECT_EQ(resumed.status, 0) << resumed.err;
  EXPECT_EQ(Night(night)["trials"].size(), 4);
  EXPECT_EQ(Night(night)["trials"][0]["seconds"], before[0]["seconds"]);
  EXPECT_THAT(ReadFile(dir() / "results/nightly/plan/index.html"), HasSubstr("2 passing"));

  for (const std::string shard : {"1", "2"}) {
    EXPECT_EQ(
        Fraglab({"nightly", "plan.toml", "--seed", "5", "--shard", shard + "/2", "--out", shard})
            .status,
        0);
  }
  const Output partial = Fraglab({"merge", "1", "--out", "half"});
  EXPECT_EQ(partial.status, 3);
  EXPECT_THAT(partial.out, HasSubstr("shard 2/2 is missing"));
  EXPECT_EQ(Fraglab({"merge", "2", "1", "--out", "whole"}).status, 0);
  EXPECT_EQ(Essence(Night("whole")), Essence(Night(night)));
  EXPECT_TRUE(fs::exists(dir() / "whole" / Night("whole")["trials"][3]["consoles"][0]));
}

TEST_F(Nightly, AGuestThatStopsByItselfGetsNoSecondTry) {
  Given("quick.toml", std::string(kQuick) + "fault = { command = 'echo b >/proc/sysrq-trigger' }");
  Given("plan.toml", "scenarios = ['quick.toml']\ntrials = 1\nvariants = ['stock']\n");
  EXPECT_EQ(Fraglab({"nightly", "plan.toml", "--out", "night"}).status, 4);
  EXPECT_EQ(Night("night")["trials"].at(0)["rig_errors"], json::array());
}

TEST_F(Nightly, NorDoesATrialWhoseWorkloadHasStarted) {
  Given("quick.toml", std::string(kQuick) + "fault = { command = 'false' }");
  Given("plan.toml", "scenarios = ['quick.toml']\ntrials = 1\nvariants = ['stock']\n");
  EXPECT_EQ(Fraglab({"nightly", "plan.toml", "--out", "night"}).status, 4);
  EXPECT_EQ(Night("night")["trials"].at(0)["rig_errors"], json::array());
}

TEST_F(Nightly, ARunCanBeResumedToo) {
  Said({"run", "quick.toml", "--variant", "stock", "--trials", "1"}, 0);
  EXPECT_THAT(Said({"run", "quick.toml", "--variant", "stock", "--trials", "1", "--resume"}, 0),
              HasSubstr("which has 1 trial"));
  EXPECT_THAT(Said({"run", "quick.toml", "--variant", "stock", "--trials", "2", "--resume"}, 2),
              HasSubstr("cannot resume"));
}

TEST_F(Nightly, AHarnessErrorBeforeItIsTriedOnceMoreAndRecorded) {
  // A QEMU that fails to start the first client.
  const std::string qemu = Given("bin/qemu-system-x86_64", R"(#!/bin/sh
case $* in *fraglab-client*) mkdir "$0.failed" 2>/dev/null && echo planted >&2 && exit 1 ;; esac
PATH=${PATH#*:} exec qemu-system-x86_64 "$@"
)");
  fs::permissions(qemu, fs::perms::owner_all);
  env_["PATH"] = (dir() / "bin:").string() + std::getenv("PATH");
  Given("plan.toml", "scenarios = ['quick.toml']\ntrials = 1\nvariants = ['stock']\n");
  const Output output = Fraglab({"nightly", "plan.toml", "--out", "night"});
  EXPECT_EQ(output.status, 0) << output.err;
  EXPECT_THAT(output.out, HasSubstr("1 repeated after a harness error"));
  const json trials = Night("night")["trials"];
  ASSERT_EQ(trials.size(), 1);
  EXPECT_THAT(trials[0]["rig_errors"].at(0), HasSubstr("planted"));
}

}  // namespace
}  // namespace fraglab
