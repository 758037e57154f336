#include "verdict/bisection.h"

#include <gtest/gtest.h>

#include "tests/verdict/runs.h"
#include "verdict/statistics.h"

namespace fraglab {
namespace {

const Bisection kStep{{Outcome::kCorrupt}, 3};

int Status(const std::string& letters) {
  return static_cast<int>(kStep.Judge(RunOf({{"stock", letters}}).trials).code);
}

TEST(Bisection, AnswersAsGitExpects) {
  EXPECT_EQ(Status("..."), 0);
  EXPECT_EQ(Status(".n.."), 0);
  EXPECT_EQ(Status("Eh"), 1);
  EXPECT_EQ(Status("..nnnn"), 125);
  EXPECT_EQ(Status(""), 125);
  EXPECT_EQ(Status("...X"), 125);
  EXPECT_EQ(Status("...E"), 128);
}

TEST(Bisection, AFailureWithoutItsEvidenceMarksNoCommitBad) {
  std::vector<Trial> trials = RunOf({{"stock", "s..."}}).trials;
  trials[0].calls.close = "ok";
  trials[0].missing_evidence = "no allocation failed on the data path";
  EXPECT_EQ(kStep.Judge(trials).word, "good");
  trials[0].outcome = Outcome::kCorrupt;
  EXPECT_EQ(kStep.Judge(trials).word, "skip");
  trials[0].outcome = Outcome::kStalled;
  trials.resize(1);
  EXPECT_FALSE(kStep.Decided(trials));
  EXPECT_EQ(kStep.Judge(trials).word, "skip");
}

TEST(Bisection, StopsAsSoonAsItKnows) {
  const auto decided = [](const char* letters) {
    return kStep.Decided(RunOf({{"stock", letters}}).trials);
  };
  EXPECT_FALSE(decided("..n"));
  EXPECT_TRUE(decided("..."));
  EXPECT_TRUE(decided("h"));
}

TEST(Bisection, RarerFailuresNeedMoreTrials) {
  EXPECT_EQ(TrialsToRuleOut(1, 0.99), 1);
  EXPECT_EQ(TrialsToRuleOut(0.5, 0.99), 7);
  EXPECT_EQ(TrialsToRuleOut(0.1, 0.95), 29);
}

}  // namespace
}  // namespace fraglab
