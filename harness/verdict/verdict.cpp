#include "verdict/verdict.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <span>

#include "result/names.h"
#include "util/text.h"
#include "verdict/findings.h"
#include "verdict/further.h"

namespace fraglab {
namespace {

// A baseline that is clean so often will hardly fail often enough to decide anything.
constexpr uint64_t kPatience = 10;
// Where a baseline fails that need not, one clean trial of the candidate says too little.
constexpr uint64_t kAfterAFailure = 5;

// "stock had 5 corrupt out of 5 trials (6.2 MiB lost, 310 failed allocations)".
std::string Account(const Tally& tally) {
  if (tally.trials.empty()) {
    return tally.variant + " ran no trial";
  }
  return fmt::format("{} had {} out of {} ({} lost, {}{})", tally.variant, tally.Outcomes(),
                     Counted(tally.trials.size(), "trial"),
                     FormatSize(tally.Sum(&Trial::lost_bytes)),
                     tally.Sum(&Trial::trace_events_dropped) > 0 ? "at least " : "",
                     Counted(tally.Sum(&Trial::allocation_failures), "failed allocation"));
}

// Why this tally's trials cannot support a green verdict; empty if they can.
// Without `needs_pressure`, a trial that asked for no pressure need show none.
std::string Gap(const Tally& tally, bool needs_pressure) {
  if (tally.Count(Outcome::kError) > 0) {
    return "The harness failed on " + tally.variant;
  }
  if (tally.Count(Outcome::kCrashed) > 0) {
    return "A guest crashed on " + tally.variant;
  }
  if (tally.Count(Outcome::kNotExercised) > 0) {
    return "The pressure or fault did not take effect in every trial on " + tally.variant;
  }
  for (const Trial* trial : tally.trials) {
    if (!trial->missing_evidence.empty()) {
      return fmt::format("In {}, {}", trial->id, trial->missing_evidence);
    }
  }
  if (tally.trials.size() < tally.planned) {
    return fmt::format("Only {} of {} planned trials finished on {}", tally.trials.size(),
                       tally.planned, tally.variant);
  }
  const bool unproven = std::ranges::any_of(tally.trials, [&](const Trial* trial) {
    return trial->outcome == Outcome::kClean && !trial->pressure.Shown() &&
           (needs_pressure || trial->pressure.order > 0);
  });
  return unproven ? "Memory was not shown to be fragmented in every clean trial on " + tally.variant
                  : "";
}

bool MayBeFixed(const Tally& tally) {
  return tally.build != nullptr && tally.build->may_be_fixed;
}

// Provoking a failure is a matter of chance, so one is enough to meet an expectation of it.
bool Contradicts(const Tally& tally, Outcome expect) {
  for (const Outcome outcome :
       {Outcome::kCorrupt, Outcome::kStalled, Outcome::kFailed, Outcome::kCrashed}) {
    if (!Meets(outcome, expect) && tally.Count(outcome) > 0) {
      return true;
    }
  }
  return expect != Outcome::kClean && tally.AllClean() && Gap(tally, false).empty();
}

Ruling AgainstExpectations(std::span<const Tally> tallies) {
  for (const Tally& tally : tallies) {
    if (tally.expect && Contradicts(tally, *tally.expect)) {
      return {Verdict::kUnexpected,
              fmt::format("The scenario expects {} to be {}", tally.variant, Name(*tally.expect))};
    }
  }
  for (const Tally& tally : tallies) {
    if (const std::string gap = Gap(tally, false); tally.expect && !gap.empty()) {
      return {Verdict::kInconclusive, gap};
    }
  }
  return {Verdict::kAsExpected, "The outcomes are those that the scenario expects"};
}

// Of two that have trials, if the scenario expects the candidate to be clean.
bool HasComparison(std::span<const Tally> tallies) {
  return tallies.size() >= 2 && tallies[0].role() == VariantRole::kBaseline && tallies[0].expect &&
         !tallies[0].trials.empty() && tallies[1].role() == VariantRole::kCandidate &&
         tallies[1].expect == Outcome::kClean && !tallies[1].trials.empty();
}

bool BothHold(const Tally& baseline, const Tally& candidate) {
  return MayBeFixed(baseline) && baseline.AllClean() && candidate.AllClean() &&
         Gap(baseline, true).empty() && Gap(candidate, true).empty();
}

double PValue(const Tally& baseline, const Tally& candidate) {
  return ChanceOfMoreFailures(baseline.FailureRate(), candidate.FailureRate());
}

Ruling Compare(const Tally& baseline, const Tally& candidate, double significance) {
  if (candidate.Failures() + candidate.Count(Outcome::kCrashed) > 0) {
    if (baseline.Failures() > 0) {
      return {Verdict::kNotFixed, "The series does not fix the failure"};
    }
    if (baseline.AllClean()) {
      return {Verdict::kRegressed, "The series breaks what works without it"};
    }
    return {Verdict::kInconclusive, "The patched kernel failed, with no baseline to compare"};
  }
  const bool pressed = std::ranges::any_of(
      baseline.trials, [](const Trial* trial) { return trial->pressure.Shown(); });
  for (const std::string& gap : {Gap(baseline, false), Gap(candidate, pressed)}) {
    if (!gap.empty()) {
      return {Verdict::kInconclusive, gap};
    }
  }
  if (BothHold(baseline, candidate)) {
    return {Verdict::kNoWorse, "Both are clean under the same memory pressure"};
  }
  if (baseline.Failures() == 0) {
    return {Verdict::kInconclusive, "The baseline never failed, so there was nothing to fix",
            baseline.FailureRate().trials < kPatience};
  }
  if (!pressed && Contradicts(baseline, baseline.expect.value_or(Outcome::kClean))) {
    return {Verdict::kInconclusive, "The baseline failed in another way than the scenario expects"};
  }
  if (const double p = PValue(baseline, candidate); p > significance) {
    return {
        Verdict::kInconclusive,
        fmt::format(
            "The baseline failed too seldom to rule out chance (p = {:.2g}, and a fix needs {})", p,
            significance),
        true};
  }
  return {Verdict::kFixed, pressed ? "The series fixes the failure under the same memory pressure"
                                   : "The series fixes the failure"};
}

// A shard has too few of the trials to do more than hint.
double SignificanceIn(const Run& run, const ScenarioResult& part) {
  return run.night.shards > 1    ? 1
         : part.significance > 0 ? part.significance
                                 : SignificanceFor(part.planned_trials);
}

Ruling RulingOn(std::span<const Tally> tallies, double significance) {
  if (std::ranges::all_of(tallies, [](const Tally& tally) { return tally.trials.empty(); })) {
    return {Verdict::kInconclusive, "Nothing ran"};
  }
  if (!ExpectsSomething(tallies)) {
    return {Verdict::kInconclusive, "The scenario expects nothing of the variants that ran"};
  }
  if (!HasComparison(tallies) ||
      (tallies[0].expect == Outcome::kClean && !BothHold(tallies[0], tallies[1]))) {
    return AgainstExpectations(tallies);
  }
  const Ruling ruling = Compare(tallies[0], tallies[1], significance);
  // The other variants are controls: one that misbehaves puts the comparison in doubt.
  const Ruling controls = AgainstExpectations(tallies.subspan(2));
  return ExitCodeOf(ruling.verdict) == ExitCode::kOk && controls.verdict != Verdict::kAsExpected
             ? Ruling{Verdict::kInconclusive, controls.why}
             : ruling;
}

bool Vouches(Verdict verdict) {
  return verdict == Verdict::kFixed || verdict == Verdict::kNoWorse;
}

// What a green comparison has not shown.
std::string Caveats(const ScenarioResult& part) {
  return fmt::format(
      "{}{}",
      part.rate_not_ruled_out ? fmt::format(" A failure rate of up to {:.0f}% with the series is "
                                            "not ruled out, at 95% confidence.",
                                            100 * *part.rate_not_ruled_out)
                              : "",
      part.weak ? " The verdict is weak: with so few trials it could be chance." : "");
}

void JudgePart(const Run& run, std::span<const Tally> tallies, ScenarioResult& part) {
  const double significance = SignificanceIn(run, part);
  Ruling ruling = RulingOn(tallies, significance);
  for (const auto further : {RuleOnRefusals, RuleOnFate, RuleOnStableMtu}) {
    const std::optional<Ruling> next =
        ExitCodeOf(ruling.verdict) == ExitCode::kOk ? further(tallies) : std::nullopt;
    if (next && (ruling.verdict == Verdict::kAsExpected || next->verdict != Verdict::kAsExpected)) {
      ruling = *next;
    } else if (next) {
      ruling.why += ". " + next->why;
    }
  }
  part.verdict = ruling.verdict;
  part.summary = ruling.why;
  for (const Tally& tally : tallies) {
    part.summary += (&tally == &tallies.front() ? ": " : "; ") + Account(tally);
  }
  const bool compared = HasComparison(tallies);
  part.p_value = compared ? std::optional(PValue(tallies[0], tallies[1])) : std::nullopt;
  part.rate_not_ruled_out = Vouches(part.verdict)
                                ? std::optional(RateNotRuledOut(tallies[1].FailureRate().trials))
                                : std::nullopt;
  // A budget can leave no-worse with fewer trials than were asked for.
  part.weak = Vouches(part.verdict) && (significance >= 1 || tallies[1].FailureRate().trials < 3);
  part.summary += "." + Caveats(part);
}

void JudgeHunt(const Run& run, ScenarioResult& scenario) {
  const std::vector<Tally> tallies = TalliesOf(run, scenario);
  const Ruling ruling = RuleOnHunt(run, scenario, tallies);
  scenario.verdict = ruling.verdict;
  scenario.summary = ruling.why + ".";
  for (const Tally& tally : tallies) {
    scenario.summary += fmt::format(" {}.", HuntAccount(tally));
  }
}

int Severity(const ScenarioResult* part) {
  const ExitCode code = ExitCodeOf(part->verdict);
  if (code == ExitCode::kOk) {
    return part->verdict == Verdict::kFixed ? 0 : part->verdict == Verdict::kNoWorse ? 1 : 2;
  }
  return part->verdict == Verdict::kRegressed ? 5 : code == ExitCode::kFinding ? 4 : 3;
}

// "7 of 48 cases are not-fixed: a, b, ... ", for each verdict that is not green.
std::string TroubledCases(const std::vector<const ScenarioResult*>& cases) {
  constexpr size_t kNamed = 8;
  std::string text;
  for (const Verdict verdict :
       {Verdict::kRegressed, Verdict::kNotFixed, Verdict::kUnexpected, Verdict::kInconclusive}) {
    std::vector<std::string> names;
    for (const ScenarioResult* part : cases) {
      if (part->verdict == verdict) {
        names.push_back(part->name);
      }
    }
    if (const size_t count = names.size(); count > 0) {
      names.resize(std::min(count, kNamed));
      text += fmt::format("{} of {} {} {}: {}{}. ", count, Counted(cases.size(), "case"),
                          count == 1 ? "is" : "are", Name(verdict), fmt::join(names, ", "),
                          count > kNamed ? fmt::format(" and {} more", count - kNamed) : "");
    }
  }
  return text;
}

// The worst case decides. One that expects nothing of the variants that ran is only reported.
void JudgeCases(const Run& run, ScenarioResult& scenario) {
  std::vector<const ScenarioResult*> counted;
  for (ScenarioResult& part : scenario.cases) {
    const std::vector<Tally> tallies = TalliesOf(run, scenario, part);
    JudgePart(run, tallies, part);
    if (ExpectsSomething(tallies)) {
      counted.push_back(&part);
    }
  }
  const ScenarioResult* worst =
      counted.empty() ? scenario.cases.data() : *std::ranges::max_element(counted, {}, Severity);
  scenario.verdict = worst->verdict;
  scenario.p_value = scenario.rate_not_ruled_out = std::nullopt;
  scenario.weak = false;
  for (const ScenarioResult* part : counted) {
    if (ExitCodeOf(worst->verdict) == ExitCode::kOk && Vouches(part->verdict)) {
      scenario.p_value = std::max(scenario.p_value, part->p_value);
      scenario.rate_not_ruled_out = std::max(scenario.rate_not_ruled_out, part->rate_not_ruled_out);
      scenario.weak |= part->weak;
    }
  }
  scenario.summary =
      ExitCodeOf(worst->verdict) == ExitCode::kOk
          ? fmt::format("The outcomes of {} are those that the scenario expects: {}.{}",
                        Counted(counted.size(), "case"), WhatFailed(run, scenario),
                        Caveats(scenario))
          : fmt::format("{}In all, {}. The worst case is {}. {}", TroubledCases(counted),
                        WhatFailed(run, scenario), worst->name, worst->summary);
}

}  // namespace

double SignificanceFor(uint64_t trials) {
  return trials < 3 ? 1 : 0.05;
}

bool NeedsMoreTrials(const Run& run, const ScenarioResult& scenario, const ScenarioResult& part) {
  if (scenario.IsHunt()) {
    return false;
  }
  const std::vector<Tally> tallies = TalliesOf(run, scenario, part);
  return RulingOn(tallies, SignificanceIn(run, part)).wants_trials ||
         std::ranges::any_of(tallies, [](const Tally& tally) {
           return tally.role() == VariantRole::kBaseline && !tally.expect && tally.Failures() > 0 &&
                  tally.FailureRate().trials < kAfterAFailure;
         });
}

// A scenario may say "stalled" of a command that is to fail.
bool Meets(Outcome outcome, Outcome expect) {
  return outcome == expect || (outcome == Outcome::kFailed && expect == Outcome::kStalled);
}

void Judge(Run& run) {
  run.findings = FindingsOf(run);
  for (ScenarioResult& scenario : run.scenarios) {
    if (scenario.IsHunt()) {
      JudgeHunt(run, scenario);
    } else if (scenario.cases.empty()) {
      JudgePart(run, TalliesOf(run, scenario), scenario);
    } else {
      JudgeCases(run, scenario);
    }
  }
}

}  // namespace fraglab
