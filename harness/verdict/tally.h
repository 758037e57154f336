// Trials and test cases, counted once for the verdict and for every report.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "result/anchors.h"
#include "verdict/statistics.h"

namespace fraglab {

// One variant's part in one scenario, or in one case of it. It points into the Run.
struct Tally {
  std::string variant;
  std::optional<Outcome> expect;
  uint64_t planned = 0;
  std::vector<const Trial*> trials;
  std::string case_name;
  const ScenarioResult* part = nullptr;  // the case, or else the scenario
  const VariantResult* build = nullptr;  // if the run names it
  std::string anchor;                    // of `part`

  VariantRole role() const { return build == nullptr ? VariantRole::kControl : build->role; }
  // "stock", or "async, stock".
  std::string Label() const { return case_name.empty() ? variant : case_name + ", " + variant; }
  // Empty if the scenario has no such key.
  std::string Setting(const std::string& key) const;
  // Failed and crashed trials against clean ones. Of a search, only its first counts.
  Rate FailureRate() const;
  int64_t Growth(const std::string& counter) const;
  uint64_t Count(Outcome outcome) const;
  uint64_t Sum(uint64_t Trial::*field) const;
  // RPC sends that the client's socket refused with ENOBUFS.
  uint64_t Refused() const { return Growth("client.rpc_enobufs"); }
  uint64_t Failures() const { return std::ranges::count_if(trials, IsFailure, &Trial::outcome); }
  bool AllClean() const { return !trials.empty() && Count(Outcome::kClean) == trials.size(); }
  // "3 corrupt, 2 clean".
  std::string Outcomes() const;
};

// Case by case: the baseline, the candidate, then the rest by name. A variant that was built and
// has an expectation is there even if none of its trials ran.
std::vector<Tally> TalliesOf(const Run& run, const ScenarioResult& scenario);
// Those of one of its cases.
std::vector<Tally> TalliesOf(const Run& run, const ScenarioResult& scenario,
                             const ScenarioResult& part);

bool ExpectsSomething(std::span<const Tally> tallies);
// "stock stalled in 7 of 48 cases, and patched failed in 0 of 48 cases". Without cases, it counts
// trials.
std::string WhatFailed(const Run& run, const ScenarioResult& scenario);

// Whether a hunt's findings answer for how this trial ended.
bool IsHunted(const Run& run, const Trial& trial);

// The other trials that crashed, by signature.
std::map<std::string, std::vector<const Trial*>> Crashes(const Run& run);

// Each case is in exactly one count.
struct CaseCounts {
  uint64_t passed = 0;
  uint64_t expected_failures = 0;
  uint64_t unexpected_failures = 0;
  uint64_t unexpected_passes = 0;
  uint64_t skipped = 0;
};

CaseCounts CountCases(const Suite& suite);

}  // namespace fraglab
