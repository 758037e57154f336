#include "trial/outcome.h"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>
#include <utility>

#include "util/text.h"

namespace fraglab {
namespace {

using Decision = std::pair<Outcome, std::string>;

bool AllSucceeded(const Calls& calls) {
  const auto ok = [](const auto& entry) { return entry.first == "ok"; };
  return (calls.fsync == "ok" || (calls.fsync.empty() && calls.write.empty())) &&
         calls.close == "ok" && std::ranges::all_of(calls.write, ok) &&
         std::ranges::all_of(calls.read, ok);
}

void NoteMissingEvidence(const Scenario& scenario, Trial& trial) {
  for (const auto& [counter, least] : scenario.evidence) {
    if (const int64_t growth = trial.Growth(counter); growth < least) {
      trial.missing_evidence =
          fmt::format("{} grew by {}, and the scenario asks for {}", counter, growth, least);
    }
  }
}

// Of a trial in which nothing went wrong.
Decision ByPressure(const Scenario& scenario, const Trial& trial) {
  const Pressure& pressure = trial.pressure;
  // An allocation that may sleep can get past this pressure without failing.
  if (scenario.pressure.kind == "page-cache") {
    if (pressure.reclaimed_pages == 0) {
      return {Outcome::kNotExercised, "no page was reclaimed"};
    }
    return {Outcome::kClean,
            fmt::format("{} moved while {} pages were reclaimed, with {} failed allocations",
                        FormatSize(pressure.bytes_moved), pressure.reclaimed_pages,
                        trial.allocation_failures)};
  }
  if (pressure.order == 0) {
    return scenario.least_failures > 0 ? Decision{Outcome::kNotExercised, "no pressure was applied"}
                                       : Decision{Outcome::kClean, "nothing was lost or refused"};
  }
  // The injector acts before the tracepoint, so where its failures struck is not known.
  if (scenario.pressure.kind == "fail_page_alloc") {
    const bool enough = std::cmp_greater_equal(pressure.injected, scenario.least_failures);
    return {enough ? Outcome::kClean : Outcome::kNotExercised,
            fmt::format("{} moved, with {} injected by fail_page_alloc in place of fragmentation",
                        FormatSize(pressure.bytes_moved), Counted(pressure.injected, "failure"))};
  }
  if (!pressure.exhausted) {
    return {Outcome::kNotExercised, fmt::format("order {} was not exhausted", pressure.order)};
  }
  if (std::cmp_less(trial.allocation_failures, scenario.least_failures)) {
    return {Outcome::kNotExercised, trial.allocation_failures == 0
                                        ? "no allocation failed on the send path"
                                        : "too few allocations failed on the send path"};
  }
  return {Outcome::kClean,
          fmt::format("{} moved under pressure, with {} failed allocations",
                      FormatSize(pressure.bytes_moved), trial.allocation_failures)};
}

Decision Decide(const Scenario& scenario, const Trial& trial) {
  const Pressure& pressure = trial.pressure;
  if (trial.calls.close.empty()) {
    return {Outcome::kStalled, fmt::format("the workload had not ended {} s after the pressure",
                                           scenario.workload.timeout)};
  }
  if (!trial.damage.empty()) {
    return {Outcome::kCorrupt,
            fmt::format("{} lost in {}{}", FormatSize(trial.lost_bytes),
                        Counted(trial.damage.size(), "range"),
                        trial.calls.fsync.empty() ? "" : "; fsync gave " + trial.calls.fsync)};
  }
  if (trial.client_view.only_client > 0) {
    return {Outcome::kCorrupt,
            fmt::format("the server's file is whole, but the client reads {} wrong",
                        FormatSize(trial.client_view.only_client))};
  }
  if (!trial.boot.mount_error.empty()) {
    return {Outcome::kStalled,
            fmt::format("the mount failed, {:.1f} s before the link was ready: {}",
                        trial.boot.link_ready - trial.boot.mount_tried, trial.boot.mount_error)};
  }
  if (scenario.workload.kind == "command") {
    if (trial.calls.close != "ok") {
      return {Outcome::kStalled, "the command ended with " + trial.calls.close};
    }
  } else if (pressure.longest_stall >= scenario.workload.stall_seconds) {
    return {Outcome::kStalled, fmt::format("no progress for {:.1f} s", pressure.longest_stall)};
  }
  if (!AllSucceeded(trial.calls)) {
    return {Outcome::kStalled, "the data is whole, but the application was given an error"};
  }
  if (!trial.client_view.error.empty()) {
    return {Outcome::kStalled,
            "the data is whole, but the client cannot read it: " + trial.client_view.error};
  }
  if (!trial.missing_evidence.empty()) {
    return {Outcome::kNotExercised, trial.missing_evidence};
  }
  return ByPressure(scenario, trial);
}

}  // namespace

void Classify(const Scenario& scenario, Trial& trial) {
  NoteMissingEvidence(scenario, trial);
  std::tie(trial.outcome, trial.reason) = Decide(scenario, trial);
  // A busy host can stall a trial too, and that is no baseline for a fix.
  if (trial.outcome != Outcome::kClean && trial.outcome != Outcome::kNotExercised &&
      scenario.pressure.kind == "module" && scenario.least_failures > 0 &&
      trial.allocation_failures == 0) {
    trial.missing_evidence = "no allocation failed on the send path";
  }
}

}  // namespace fraglab
