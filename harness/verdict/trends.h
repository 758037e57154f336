// From one night to the next: what is new, known, fixed and flaky.
#pragma once

#include <set>
#include <span>

#include "util/error.h"
#include "verdict/tally.h"
#include "verdict/troubles.h"

namespace fraglab {

// In the order in which a reader wants them.
enum class Trend { kNew, kUnproven, kFlaky, kFixed, kKnown, kPassing };

struct Showing {
  Rate rate;
  bool expected = false;  // the scenario sets out to provoke these failures
  std::string anchor;     // in the night's report
};

// All that is kept of a night, so that many fit in memory.
struct NightSummary {
  std::string folder;
  std::string started;
  std::string plan;  // empty if the night cannot be read
  ExitCode standing = ExitCode::kOk;
  uint64_t trials = 0;
  uint64_t rig_errors = 0;  // tries, whether or not a second one succeeded
  std::map<std::string, Showing> tallies;
  std::map<std::string, Showing> signatures;  // of each crash and each finding of a hunt
  std::vector<Trouble> troubles;
  std::map<std::string, std::string> builds;  // the hash of each kernel
  std::set<std::string> findings;             // each kind that the night is evidence of
};

struct TrendRow {
  std::string subject;
  Trend trend = Trend::kPassing;
  bool expected = false;
  std::vector<Rate> nights;
  // For each of those, its directory and the subject's anchor, which is empty if it lacks the
  // subject.
  std::vector<std::pair<std::string, std::string>> places;
  Rate earlier;  // all nights but the last, together
};

NightSummary Summarize(const Run& run, const std::string& folder);

// For these, the nights are oldest first, and there is at least one.

// Plan by plan, a row for each tally of its last night and each crash of any.
std::vector<TrendRow> Trends(std::span<const NightSummary> nights);
// The one that stands for all: the worst of each plan's last, and of those that cannot be read.
const NightSummary& DecidingNight(std::span<const NightSummary> nights);

}  // namespace fraglab
