#include "verdict/trends.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <ranges>

#include "result/names.h"
#include "verdict/verdict.h"

namespace fraglab {
namespace {

// How many earlier nights with trials bear on a trend.
constexpr size_t kMemory = 10;

bool Mixed(const Rate& rate) {
  return rate.failures > 0 && rate.failures < rate.trials;
}

Rate Total(std::span<const Rate> rates) {
  Rate total;
  for (const Rate& rate : rates) {
    total += rate;
  }
  return total;
}

Trend TrendOf(std::vector<Rate> earlier, bool expected) {
  const Rate last = earlier.back();
  earlier.pop_back();
  std::erase_if(earlier, [](const Rate& rate) { return rate.trials == 0; });
  const auto recent = std::span(earlier).last(std::min(earlier.size(), kMemory));
  const bool before = Total(recent).failures > 0;
  const bool night_before = before && recent.back().failures > 0;
  const bool changed = ChanceOfDifference(last, Total(recent)) < 0.05;
  if (last.trials == 0) {
    return Trend::kUnproven;
  }
  if (last.failures > 0) {
    if (!expected && !night_before && (!before || changed)) {
      return Trend::kNew;
    }
    return Mixed(last) || (before && !night_before) ? Trend::kFlaky : Trend::kKnown;
  }
  if (night_before) {
    return changed || !Mixed(recent.back()) ? Trend::kFixed : Trend::kFlaky;
  }
  return std::ranges::any_of(recent, Mixed) ? Trend::kFlaky : Trend::kPassing;
}

TrendRow TallyRow(std::span<const NightSummary> nights, const std::string& subject) {
  TrendRow row{.subject = subject, .expected = nights.back().tallies.at(subject).expected};
  for (const NightSummary& night : nights) {
    const Showing showing = night.tallies.contains(subject) ? night.tallies.at(subject) : Showing();
    row.nights.push_back(showing.rate);
    row.places.emplace_back(night.folder, showing.anchor);
  }
  row.trend = TrendOf(row.nights, row.expected);
  return row;
}

// A crash or a hunt's finding seldom strikes every trial, so its trend goes by whether a night had
// it at all. But it takes enough trials without it to call it fixed.
TrendRow SignatureRow(std::span<const NightSummary> nights, const std::string& signature) {
  TrendRow row{.subject = signature};
  std::vector<Rate> seen;
  for (const NightSummary& night : nights) {
    const Showing showing =
        night.signatures.contains(signature) ? night.signatures.at(signature) : Showing();
    const uint64_t count = showing.rate.failures;
    row.nights.push_back({count, night.trials});
    row.places.emplace_back(night.folder, showing.anchor);
    seen.push_back({std::min<uint64_t>(count, 1), std::min<uint64_t>(night.trials, 1)});
  }
  row.trend = TrendOf(row.nights.back().failures > 0 ? seen : row.nights, false);
  return row;
}

std::vector<TrendRow> RowsOfPlan(std::span<const NightSummary> nights) {
  std::vector<TrendRow> rows;
  std::set<std::string> signatures;
  for (const NightSummary& night : nights) {
    for (const auto& [signature, showing] : night.signatures) {
      if (signatures.insert(signature).second) {
        rows.push_back(SignatureRow(nights, signature));
      }
    }
  }
  for (const auto& [subject, showing] : nights.back().tallies) {
    rows.push_back(TallyRow(nights, subject));
  }
  for (TrendRow& row : rows) {
    row.earlier = Total(std::span(row.nights).first(nights.size() - 1));
  }
  return rows;
}

}  // namespace

NightSummary Summarize(const Run& run, const std::string& folder) {
  NightSummary night{.folder = folder,
                     .started = run.started,
                     .plan = run.night.plan,
                     .standing = ExitCodeOf(run),
                     .trials = run.trials.size()};
  night.troubles = TroublesOf(run);
  for (const VariantResult& variant : run.variants) {
    night.builds[variant.name + (variant.kernel.empty() ? "" : "@" + variant.kernel)] = variant.key;
  }
  for (const Trial& trial : run.trials) {
    night.rig_errors += trial.rig_errors.size() + (trial.outcome == Outcome::kError ? 1 : 0);
  }
  for (const ScenarioResult& scenario : run.scenarios) {
    if (ExitCodeOf(scenario.verdict) == ExitCode::kFinding) {
      night.findings.insert(fmt::format("{}: {}", scenario.name, Name(scenario.verdict)));
    }
    // A hunt's trials differ from night to night, so only its findings have a trend.
    for (const Tally& tally : scenario.IsHunt() ? std::vector<Tally>() : TalliesOf(run, scenario)) {
      for (const Outcome outcome : {Outcome::kCorrupt, Outcome::kStalled, Outcome::kFailed}) {
        if (tally.Count(outcome) > 0 && !(tally.expect && Meets(outcome, *tally.expect))) {
          night.findings.insert(
              fmt::format("{}, {}: {}", scenario.name, tally.Label(), Name(outcome)));
        }
      }
      night.tallies[scenario.name + ", " + tally.Label()] = {
          tally.FailureRate(), tally.expect && IsFailure(*tally.expect), tally.anchor};
      // Or data loss could hide among expected stalls.
      if (const uint64_t lost = tally.Count(Outcome::kCorrupt);
          lost > 0 && tally.expect == Outcome::kStalled) {
        night.tallies[fmt::format("{}, {}: corrupt", scenario.name, tally.Label())] = {
            {lost, tally.trials.size()}, false, tally.anchor};
      }
    }
  }
  for (const Suite& suite : run.suites) {
    const std::string name =
        fmt::format("suite {}{}{}, {}", suite.name, suite.kernel.empty() ? "" : "@", suite.kernel,
                    suite.variant);
    const ExitCode code = ExitCodeOf(suite);
    night.tallies[name].rate = {code == ExitCode::kFinding ? 1U : 0U,
                                code == ExitCode::kFinding || code == ExitCode::kOk ? 1U : 0U};
    night.tallies[name].anchor = AnchorOf(suite);
    if (code == ExitCode::kFinding) {
      night.findings.insert(name);
    }
  }
  for (const auto& [signature, trials] : Crashes(run)) {
    night.signatures["crash: " + signature] = {.rate = {trials.size()},
                                               .anchor = AnchorOf(*trials[0])};
    night.findings.insert("crash: " + signature);
  }
  for (const HuntFinding& finding : run.findings) {
    if (!finding.known) {
      const std::string name =
          fmt::format("{}, {}: {}", finding.scenario, finding.variant, finding.signature);
      night.signatures[name] = {.rate = {finding.sightings}, .anchor = AnchorOf(finding)};
      night.findings.insert(name);
    }
  }
  return night;
}

std::vector<TrendRow> Trends(std::span<const NightSummary> nights) {
  std::map<std::string, std::vector<NightSummary>> plans;
  for (const NightSummary& night : nights) {
    plans[night.plan].push_back(night);
  }
  plans.erase("");
  std::vector<TrendRow> rows;
  for (const auto& [plan, own] : plans) {
    for (TrendRow& row : RowsOfPlan(own)) {
      row.subject.insert(0, plans.size() > 1 ? plan + ": " : "");
      rows.push_back(std::move(row));
    }
  }
  std::ranges::stable_sort(rows, {}, &TrendRow::trend);
  return rows;
}

const NightSummary& DecidingNight(std::span<const NightSummary> nights) {
  constexpr std::array kWorstFirst = {ExitCode::kFinding, ExitCode::kHarnessError,
                                      ExitCode::kInconclusive};
  const auto rank = [&](const NightSummary& night) {
    return std::ranges::find(kWorstFirst, night.standing);
  };
  const NightSummary* deciding = &nights.back();
  std::set<std::string> plans;
  for (const NightSummary& night : std::views::reverse(nights)) {
    if (plans.insert(night.plan).second && rank(night) < rank(*deciding)) {
      deciding = &night;
    }
  }
  return *deciding;
}

}  // namespace fraglab
