// Nights, shards and merges, with a formula in the place of guests.

#include <atomic>

#include "campaign/history.h"
#include "campaign/merge.h"
#include "campaign/workers.h"
#include "report/formats.h"
#include "result/json.h"
#include "scenario/load.h"
#include "spec/kinds.h"
#include "tests/util/errors.h"
#include "verdict/verdict.h"

namespace fraglab {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

constexpr int kCliff = 32400;

class Nights : public testing::Test {
 protected:
  fs::path Dir(const std::string& name) const { return scratch_.path() / name; }

  // Goes on from what the folder has, as --resume does.
  fraglab::Run Sit(const std::string& name, uint64_t shard = 1, uint64_t shards = 1) {
    fraglab::Run run{.started = name,
                     .seed = seed_,
                     .night = {.plan = "demo", .shard = shard, .shards = shards, .rounds = 3}};
    Plan plan{.kernels = {{}}, .suites = suites_};
    for (const std::string& scenario : scenarios_) {
      plan.Add(LoadScenario(scenario), {}, rounds_);
    }
    const Work work =
        WorkOf(plan,
               {{{{.variant = "stock", .key = "s", .role = VariantRole::kBaseline}},
                 {{.variant = "patched", .key = key_, .role = VariantRole::kCandidate}}}},
               "fraglab", run);
    if (fs::exists(Dir(name) / "run.json")) {
      const fraglab::Run earlier = LoadLedger(Dir(name));
      run.trials = earlier.trials;
      run.suites = earlier.suites;
    }
    Ledger ledger(run, Dir(name));
    const auto suite = [](const SuiteOnVariant& entry) {
      Suite passed = entry.identity;
      passed.cases = {{"a", CaseStatus::kPass}};
      return passed;
    };
    const auto model = [&](const CaseOnVariant&, Trial trial, const Scenario& scenario) {
      if (++ran_ > dies_after_) {
        throw HarnessError("no space");
      }
      const bool pressed = scenario.pressure.kind->applied;
      const bool fails = pressed && trial.variant == "stock" && scenario.link.mtu > cliff_ &&
                         trial.round % fails_every_ == 0;
      trial.outcome = fails ? Outcome::kCorrupt : Outcome::kClean;
      trial.pressure.exhausted = pressed;
      trial.link.mtu = scenario.link.mtu;
      trial.timeline = {{.time = 1}};
      return trial;
    };
    const bool spent = RunWork(work, {2, budget_, decided_}, {model, suite}, ledger);
    return ledger.Close(spent ? Ending::kBudgetSpent : Ending::kComplete,
                        work.suites.size() / shards);
  }

  fraglab::Run Merge(const std::vector<fs::path>& shards) {
    fs::remove_all(Dir("merged"));
    fs::create_directory(Dir("merged"));
    return WriteMerged(JoinShards(shards), shards, Dir("merged"));
  }

  // All but the times.
  static std::string Content(fraglab::Run run) {
    run.started.clear();
    run.seconds = 0;
    return ToJson(run);
  }

  TempDir scratch_;
  std::vector<std::string> scenarios_ = {"sparse-write", "datagram-mode", "mtu-sweep"};
  std::vector<SuiteSpec> suites_ = {{.name = "demo"}};
  Rounds rounds_ = Rounds::Asked(3);
  std::function<bool(const fraglab::Run&)> decided_;
  uint64_t fails_every_ = 1;
  uint64_t seed_ = 7;
  std::string key_ = "p";
  int cliff_ = kCliff;
  std::optional<Seconds> budget_;
  std::atomic<size_t> ran_ = 0;
  size_t dies_after_ = SIZE_MAX;
};

TEST_F(Nights, TheSearchFindsTheCliffAndIsHeldToIt) {
  const fraglab::Run run = Sit("one");
  EXPECT_EQ(ExitCodeOf(run), ExitCode::kOk);
  EXPECT_THAT(run.scenarios.at(2).summary, HasSubstr("32400 on stock, and 65520 on patched"));
  EXPECT_THAT(ToHtml(run), HasSubstr("<title>32416: corrupt</title>"));
  cliff_ = 16000;
  EXPECT_EQ(Sit("two").scenarios.at(2).verdict, Verdict::kUnexpected);
}

TEST_F(Nights, MergedShardsAreTheUnshardedNight) {
  const std::string whole = Content(Sit("whole"));
  for (const uint64_t count : {2, 3, 12}) {
    std::vector<fs::path> shards;
    for (uint64_t shard = count; shard >= 1; --shard) {
      const std::string name = std::to_string(100 * count + shard);
      Sit(name, shard, count);
      shards.push_back(Dir(name));
    }
    EXPECT_EQ(Content(Merge(shards)), whole) << count;
  }
}

TEST_F(Nights, AMissingOrUnfinishedShardIsNeverGreen) {
  EXPECT_EQ(ExitCodeOf(Sit("1", 1, 3)), ExitCode::kOk);
  dies_after_ = ran_ + 2;
  EXPECT_THROW(Sit("2", 2, 3), Error);
  const fraglab::Run merged = Merge({Dir("1"), Dir("2")});
  EXPECT_THAT(merged.night.problems,
              ElementsAre("shard 2/3 did not finish", "shard 3/3 is missing"));
  EXPECT_EQ(ExitCodeOf(merged), ExitCode::kInconclusive);
  EXPECT_THAT(ToHtml(merged), HasSubstr("shard 3/3 is missing"));
}

TEST_F(Nights, DoubledAndForeignShardsAreRefused) {
  Sit("1", 1, 2);
  const auto merge_with = [&](const char* name, uint64_t shard, uint64_t shards) {
    Sit(name, shard, shards);
    return [this, name] { Merge({Dir("1"), Dir(name)}); };
  };
  EXPECT_THAT(merge_with("again", 1, 2), Fails(ExitCode::kBadInput, "shard 1/2 is doubled"));
  EXPECT_THAT(merge_with("thirds", 2, 3), Fails(ExitCode::kBadInput, "2 ways and 3 ways"));
  key_ = "another";
  EXPECT_THAT(merge_with("rebuilt", 2, 2), Fails(ExitCode::kBadInput, "different builds"));
  seed_ = 8;
  EXPECT_THAT(merge_with("reseeded", 2, 2), Fails(ExitCode::kBadInput, "seeds are 7 and 8"));
}

TEST_F(Nights, ResumingLosesAndDoublesNothingWhereverItStopped) {
  const fraglab::Run whole = Sit("whole");
  for (const size_t stop : {0, 1, 12, 40}) {
    const std::string name = std::to_string(stop);
    ran_ = 0;
    dies_after_ = stop;
    EXPECT_THROW(Sit(name), Error);
    ran_ = 0;
    dies_after_ = SIZE_MAX;
    EXPECT_EQ(Content(Sit(name)), Content(whole));
    EXPECT_EQ(ran_, whole.trials.size() - stop);
  }
}

TEST_F(Nights, ATrialCountsThoughRunJsonNeverGotIt) {
  fraglab::Run run = Sit("night");
  run.trials.resize(3);
  WriteFile(Dir("night") / "run.json", ToJson(run));
  ran_ = 0;
  Sit("night");
  EXPECT_EQ(ran_, 0);
}

TEST_F(Nights, OnlyTheFirstTrialOfAKindStaysWhole) {
  const fraglab::Run run = Sit("night");
  EXPECT_EQ(run.trials.front().timeline.size(), 1);
  EXPECT_TRUE(run.trials.back().timeline.empty());
  EXPECT_EQ(LoadTrial(Dir("night") / run.trials.back().details).timeline.size(), 1);
}

TEST_F(Nights, ASpentBudgetIsGreenOnlyWithEnoughRoundsAndAllSuites) {
  suites_.clear();
  budget_ = Seconds(0);
  EXPECT_EQ(ExitCodeOf(Sit("night")), ExitCode::kInconclusive);
  budget_.reset();
  for (const Trial& trial : Sit("night").trials) {
    if (trial.round > 1) {
      fs::remove(Dir("night") / "trials" / (trial.id + ".json"));
    }
  }
  WriteFile(Dir("night") / "run.json", ToJson({.night = {.plan = "demo"}}));
  budget_ = Seconds(0);
  const fraglab::Run run = Sit("night");
  EXPECT_TRUE(run.night.budget_spent);
  EXPECT_EQ(run.scenarios.at(0).planned_trials, 1);
  EXPECT_EQ(ExitCodeOf(run), ExitCode::kInconclusive) << "three were asked for";
  rounds_ = Rounds::Asked(2);
  EXPECT_EQ(ExitCodeOf(Sit("night")), ExitCode::kOk);
  suites_ = {{.name = "demo"}};
  EXPECT_EQ(ExitCodeOf(Sit("night")), ExitCode::kInconclusive);
}

TEST_F(Nights, RoundsAreAddedUntilChanceIsRuledOut) {
  scenarios_ = {"sparse-write"};
  rounds_ = {};
  const auto sit = [&](uint64_t every) {
    fails_every_ = every;
    const ScenarioResult result = Sit(std::to_string(every)).scenarios.at(0);
    return std::pair(result.verdict, result.planned_trials);
  };
  EXPECT_EQ(sit(1), std::pair(Verdict::kFixed, 5UL));
  EXPECT_EQ(sit(2), std::pair(Verdict::kFixed, 12UL));
  EXPECT_EQ(sit(5), std::pair(Verdict::kInconclusive, 30UL));
  EXPECT_EQ(sit(99), std::pair(Verdict::kInconclusive, 10UL));
  dies_after_ = ran_ + 15;
  EXPECT_THROW(sit(3), Error);
  dies_after_ = SIZE_MAX;
  EXPECT_EQ(sit(3), std::pair(Verdict::kFixed, 18UL));
}

TEST_F(Nights, NothingStartsOnceItIsDecided) {
  rounds_ = Rounds::Asked(50);
  scenarios_ = {"sparse-write"};
  decided_ = [](const fraglab::Run& run) { return run.trials.size() >= 3; };
  EXPECT_THAT(Sit("night").trials.size(), testing::AnyOf(3, 4));
}

TEST_F(Nights, RetentionDeletesOnlyTheOldestNights) {
  for (const char* name : {"1", "2", "3"}) {
    Sit(name);
  }
  Sit("0-shard", 1, 2);
  fs::copy(FIXTURES "/run-format-1", Dir("0-run"), fs::copy_options::recursive);
  fs::create_directory(Dir("0-torn"));
  WriteFile(Dir("0-torn") / "run.json", "{");
  fs::create_directory_symlink("3", Dir("latest"));
  EXPECT_EQ(UpdateHistory(Dir(""), 0).size(), 4);
  EXPECT_EQ(UpdateHistory(Dir(""), 2).front().folder, "2");
  for (const char* name : {"0-shard", "0-run", "0-torn", "2", "latest"}) {
    EXPECT_TRUE(fs::exists(Dir(name))) << name;
  }
  EXPECT_FALSE(fs::exists(Dir("1")));
  EXPECT_THAT(ReadFile(Dir("index.html")), HasSubstr("./3/report.html"));
}

TEST(Night, ReadsFormat1) {
  const fraglab::Run run = LoadLedger(FIXTURES "/night-format-1");
  EXPECT_EQ(run.night.plan, "plan-format-1");
  EXPECT_EQ(run.trials.size(), 2);
  EXPECT_FALSE(LoadTrial(FIXTURES "/night-format-1/" + run.trials.back().details).timeline.empty());
}

}  // namespace
}  // namespace fraglab
