#include "trial/outcome.h"

#include <gtest/gtest.h>

#include <functional>

namespace fraglab {
namespace {

Outcome OutcomeAfter(const std::function<void(Trial&)>& change, const Scenario& scenario = {}) {
  Trial trial{.allocation_failures = 3,
              .calls = {{{"ok", 10}}, "ok", "ok"},
              .pressure = {.order = 4, .exhausted = true, .bytes_moved = 8 << 20}};
  change(trial);
  Classify(scenario, trial);
  return trial.outcome;
}

TEST(Outcome, CleanNeedsTheFaultToHaveFired) {
  EXPECT_EQ(OutcomeAfter([](Trial&) {}), Outcome::kClean);
  EXPECT_EQ(OutcomeAfter([](Trial& t) { t.allocation_failures = 0; }), Outcome::kNotExercised);
  EXPECT_EQ(OutcomeAfter([](Trial& t) { t.pressure.exhausted = false; }), Outcome::kNotExercised);
  EXPECT_EQ(OutcomeAfter([](Trial& t) { t.pressure.order = 0; }), Outcome::kNotExercised);
}

TEST(Outcome, DamageOutranksAStall) {
  EXPECT_EQ(OutcomeAfter([](Trial& t) {
              t.damage = {{0, 1, DamageKind::kHole}};
              t.pressure.longest_stall = 5;
            }),
            Outcome::kCorrupt);
}

TEST(Outcome, WholeDataIsNotEnough) {
  EXPECT_EQ(OutcomeAfter([](Trial& t) { t.pressure.longest_stall = 5; }), Outcome::kStalled);
  EXPECT_EQ(OutcomeAfter([](Trial& t) { t.calls = {}; }), Outcome::kStalled);
  EXPECT_EQ(OutcomeAfter([](Trial& t) { t.calls.fsync = "EIO"; }), Outcome::kStalled);
  EXPECT_EQ(OutcomeAfter([](Trial& t) { t.calls.write["EIO"] = 1; }), Outcome::kStalled);
  EXPECT_EQ(OutcomeAfter([](Trial& t) { t.client_view.error = "EIO"; }), Outcome::kStalled);
  EXPECT_EQ(OutcomeAfter([](Trial& t) { t.boot.mount_error = "no route"; }), Outcome::kStalled);
}

TEST(Outcome, AReaderNeedsNoFsyncButEveryRead) {
  const auto reading = [](const std::string& result) {
    return OutcomeAfter([&](Trial& t) { t.calls = {.close = "ok", .read = {{result, 1}}}; });
  };
  EXPECT_EQ(reading("ok"), Outcome::kClean);
  EXPECT_EQ(reading("EIO"), Outcome::kStalled);
}

TEST(Outcome, AScenarioMayAskForOtherEvidence) {
  const Scenario scenario{.least_failures = 0, .evidence = {{"server.IpReasmFails", 2}}};
  const auto after = [&](int64_t growth, const Pressure& pressure) {
    return OutcomeAfter(
        [&](Trial& t) {
          t.allocation_failures = 0;
          t.pressure = pressure;
          t.counters["server.IpReasmFails"] = growth;
        },
        scenario);
  };
  EXPECT_EQ(after(2, {}), Outcome::kClean);
  EXPECT_EQ(after(1, {}), Outcome::kNotExercised);
  EXPECT_EQ(after(2, {.order = 4}), Outcome::kNotExercised);
}

TEST(Outcome, AStallWithNoFailedAllocationLacksItsEvidence) {
  for (const uint64_t failures : {0, 1}) {
    Trial trial{.allocation_failures = failures};
    Classify({.pressure = {.kind = "module"}}, trial);
    EXPECT_EQ(trial.outcome, Outcome::kStalled);
    EXPECT_EQ(trial.missing_evidence.empty(), failures > 0);
  }
}

TEST(Outcome, InjectedPressureIsShownByItsCount) {
  const Scenario scenario{.pressure = {.kind = "fail_page_alloc"}};
  EXPECT_EQ(OutcomeAfter([](Trial& t) { t.pressure.injected = 1; }, scenario), Outcome::kClean);
  EXPECT_EQ(OutcomeAfter([](Trial&) {}, scenario), Outcome::kNotExercised);
}

TEST(Outcome, PageCachePressureIsShownByReclaim) {
  const Scenario scenario{.pressure = {.kind = "page-cache"}};
  EXPECT_EQ(OutcomeAfter([](Trial& t) { t.pressure = {.reclaimed_pages = 1}; }, scenario),
            Outcome::kClean);
  EXPECT_EQ(OutcomeAfter([](Trial& t) { t.pressure = {}; }, scenario), Outcome::kNotExercised);
}

}  // namespace
}  // namespace fraglab
