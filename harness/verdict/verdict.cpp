#include "verdict/verdict.h"

#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "result/names.h"
#include "util/text.h"
#include "verdict/further.h"

namespace fraglab {
namespace {

// "stock had 5 corrupt out of 5 trials (6.2 MiB lost, 310 failed allocations)".
std::string Account(const Tally& tally) {
  if (tally.trials.empty()) {
    return tally.variant + " ran no trial";
  }
  return fmt::format("{} had {} out of {} ({} lost, {})", tally.variant, tally.Outcomes(),
                     Counted(tally.trials.size(), "trial"), FormatSize(tally.Sum(&Trial::lost_bytes)),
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
    return "The fault did not fire in every trial on " + tally.variant;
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

// Provoking a failure is a matter of chance, so one is enough to meet an expectation of it.
bool Contradicts(const Tally& tally, Outcome expect) {
  for (const Outcome outcome : {Outcome::kCorrupt, Outcome::kStalled, Outcome::kCrashed}) {
    if (outcome != expect && tally.Count(outcome) > 0) {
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

Ruling Compare(const Tally& stock, const Tally& patched, std::span<const Tally> others) {
  if (patched.Failures() + patched.Count(Outcome::kCrashed) > 0) {
    if (stock.Failures() > 0) {
      return {Verdict::kNotFixed, "The series does not fix the failure"};
    }
    if (stock.AllClean()) {
      return {Verdict::kRegressed, "The series breaks what works without it"};
    }
    return {Verdict::kInconclusive, "The patched kernel failed, with no baseline to compare"};
  }
  for (const std::string& gap : {Gap(stock, false), Gap(patched, true)}) {
    if (!gap.empty()) {
      return {Verdict::kInconclusive, gap};
    }
  }
  if (stock.Failures() == 0) {
    return {Verdict::kInconclusive, "The baseline never failed, so there was nothing to fix"};
  }
  // The other variants are controls: one that misbehaves puts the comparison in doubt.
  if (const Ruling controls = AgainstExpectations(others);
      controls.verdict != Verdict::kAsExpected) {
    return {Verdict::kInconclusive, controls.why};
  }
  return {Verdict::kFixed, "The series fixes the failure under the same memory pressure"};
}

bool ComparesSeries(const Tally& stock, const Tally& patched) {
  return stock.variant == kBaseline && stock.expect && IsFailure(*stock.expect) &&
         !stock.trials.empty() && patched.variant == kPatched &&
         patched.expect == Outcome::kClean && !patched.trials.empty();
}

Ruling Rule(std::span<const Tally> tallies) {
  if (std::ranges::all_of(tallies, [](const Tally& tally) { return tally.trials.empty(); })) {
    return {Verdict::kInconclusive, "Nothing ran"};
  }
  if (std::ranges::none_of(tallies, [](const Tally& tally) { return tally.expect.has_value(); })) {
    return {Verdict::kInconclusive, "The scenario expects nothing of the variants that ran"};
  }
  if (tallies.size() >= 2 && ComparesSeries(tallies[0], tallies[1])) {
    return Compare(tallies[0], tallies[1], tallies.subspan(2));
  }
  return AgainstExpectations(tallies);
}

void JudgePart(std::span<const Tally> tallies, ScenarioResult& part) {
  Ruling ruling = Rule(tallies);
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
  part.summary += ".";
}

int Severity(const ScenarioResult* part) {
  const ExitCode code = ExitCodeOf(part->verdict);
  if (code == ExitCode::kOk) {
    return part->verdict == Verdict::kFixed ? 0 : 1;
  }
  return code == ExitCode::kFinding ? 3 : 2;
}

// The worst case decides. One that expects nothing of the variants that ran is only reported.
void JudgeCases(const Run& run, ScenarioResult& scenario) {
  std::vector<const ScenarioResult*> counted;
  for (ScenarioResult& part : scenario.cases) {
    const std::vector<Tally> tallies = TalliesOf(run, scenario, part);
    JudgePart(tallies, part);
    if (std::ranges::any_of(tallies, [](const Tally& tally) { return tally.expect.has_value(); })) {
      counted.push_back(&part);
    }
  }
  const ScenarioResult* worst =
      counted.empty() ? scenario.cases.data() : *std::ranges::max_element(counted, {}, Severity);
  scenario.verdict = worst->verdict;
  scenario.summary = ExitCodeOf(worst->verdict) == ExitCode::kOk
                         ? fmt::format("The outcomes of {} are those that the scenario expects.",
                                       Counted(counted.size(), "case"))
                         : fmt::format("Case {}. {}", worst->name, worst->summary);
}

}  // namespace

void Judge(Run& run) {
  for (ScenarioResult& scenario : run.scenarios) {
    if (scenario.cases.empty()) {
      JudgePart(TalliesOf(run, scenario), scenario);
    } else {
      JudgeCases(run, scenario);
    }
  }
}

}  // namespace fraglab
