#include "result/mtu_search.h"

#include <gtest/gtest.h>

namespace fraglab {
namespace {

TEST(MtuSearch, FindsEveryCliffToWithinAStep) {
  for (int cliff = 1000; cliff < 67000; cliff += 37) {
    MtuSearch search({2044, 65520}, 16);
    int probes = 0;
    for (; search.Next() && probes <= 14; ++probes) {
      search.Record(*search.Next() <= cliff ? Outcome::kClean : Outcome::kStalled);
    }
    const int below = cliff < 2044 ? 0 : 2044 + (cliff - 2044) / 16 * 16;
    ASSERT_EQ(search.Stable(), cliff >= 65520 ? 65520 : below) << cliff;
  }
}

TEST(MtuSearch, ATrialThatProvesNothingLeavesNoAnswer) {
  MtuSearch search({2044, 65520}, 16);
  search.Record(Outcome::kCorrupt);
  EXPECT_EQ(search.Stable(), std::nullopt);
  search.Record(Outcome::kError);
  EXPECT_EQ(search.Next(), std::nullopt);
  EXPECT_EQ(search.Stable(), std::nullopt);
}

}  // namespace
}  // namespace fraglab
