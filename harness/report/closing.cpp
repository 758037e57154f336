#include "report/closing.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "report/answer.h"
#include "report/checks.h"
#include "report/findings.h"
#include "report/grid.h"
#include "report/layout.h"
#include "report/legible.h"
#include "report/night_notes.h"
#include "report/phrases.h"
#include "report/tables.h"
#include "result/names.h"
#include "util/text.h"
#include "verdict/verdict.h"

namespace fraglab {
namespace {

// The last ones, of a test that went wrong.
constexpr size_t kLogLines = 4;

std::string SuitesText(const std::vector<Suite>& suites) {
  std::string trouble;
  for (const Suite& suite : suites) {
    const CheckGroup group = ChecksOf(suite);
    std::string lines;
    for (const TestCheck& check : group.checks) {
      if (check.status != CheckStatus::kPass && check.status != CheckStatus::kExpectedFailure) {
        const char* skipped = check.status == CheckStatus::kSkip ? "skipped: " : "";
        lines += Indented(fmt::format("{}: {}{}", check.name, skipped, check.message), 4);
        const std::string log = WithErrorNames(check.name == "suite" ? "" : check.log);
        const std::vector<std::string_view> printed = Lines(log);
        for (const auto line : std::span(printed).last(std::min(printed.size(), kLogLines))) {
          lines += Indented(line, 6);
        }
      }
    }
    if (!lines.empty()) {
      trouble += Indented(group.name, 2) + lines;
      trouble += suite.reproduce.empty() ? "" : Indented("to repeat it: " + suite.reproduce, 4);
      trouble += suite.console.empty() ? "" : Indented("see " + suite.console, 4);
    }
  }
  return "Suites\n" + Draw(SuitesTable(suites), kColumns) + (trouble.empty() ? "" : "\n" + trouble);
}

// The trials that the table cannot explain. Of those that stalled or failed, each variant's first.
std::string TroubleText(const std::vector<Tally>& tallies) {
  std::string out;
  for (const Tally& tally : tallies) {
    std::set<Outcome> told;
    for (const Trial* trial : tally.trials) {
      if (trial->outcome == Outcome::kClean || trial->outcome == Outcome::kCorrupt ||
          (IsFailure(trial->outcome) && !told.insert(trial->outcome).second)) {
        continue;
      }
      const std::string oops = FirstLine(trial->oops);
      out += Indented(fmt::format("{}: {}", trial->id, Name(trial->outcome)), 2);
      out += Indented(trial->reason, 4);
      out += OneLine(trial->reason).find(oops) == std::string::npos ? Indented(oops, 4) : "";
      if (trial->stall) {
        out += Indented("report.html has the state of each guest", 4);
      } else if (trial->outcome != Outcome::kNotExercised && !trial->consoles.empty()) {
        out += Indented(fmt::format("see {}", fmt::join(trial->consoles, ", ")), 4);
      }
    }
  }
  return out.empty() ? "" : "\n" + out;
}

}  // namespace

std::string ClosingText(const Run& run) {
  std::vector<std::string> blocks;
  if (!run.suites.empty()) {
    blocks.push_back(SuitesText(run.suites));
  }
  std::vector<Tally> all;
  for (const ScenarioResult& scenario : run.scenarios) {
    if (std::vector<Tally> tallies = TalliesOf(run, scenario);
        !tallies.empty() && !scenario.IsHunt()) {
      const std::optional<Grid> grid = GridOf(run, scenario);
      const std::string table =
          grid ? Indented(grid->Legend(), 2) + Draw(grid->AsTable(), kColumns)
               : Draw(scenario.cases.empty() ? ComparisonTable(tallies) : CasesTable(tallies),
                      kColumns);
      all.insert(all.end(), tallies.begin(), tallies.end());
      // The grid says enough of failures that are expected, or only reported.
      std::erase_if(tallies, [&](const Tally& tally) {
        return grid && (!tally.expect || ExitCodeOf(tally.part->verdict) == ExitCode::kOk) &&
               tally.Failures() + tally.Count(Outcome::kClean) == tally.trials.size();
      });
      blocks.push_back(
          fmt::format("Scenario {}\n{}{}", OneLine(scenario.name), table, TroubleText(tallies)));
    }
  }
  if (const auto terms = TermsOf(all); !terms.empty()) {
    blocks.emplace_back("Terms\n");
    for (const auto& [term, meaning] : terms) {
      blocks.back() += Indented(fmt::format("{}: {}.", term, meaning), 2);
    }
  }
  if (!run.findings.empty()) {
    blocks.push_back(FindingsText(run, kColumns));
  }
  for (const ScenarioResult& scenario : run.scenarios) {
    blocks.push_back(fmt::format("{}: {}\n{}", OneLine(scenario.name), VerdictOf(scenario),
                                 Indented(scenario.summary, 2)));
  }
  if (!Crashes(run).empty()) {
    blocks.push_back("Crashes\n" + Draw(CrashTable(run), kColumns));
  }
  std::string notes;
  for (const std::string& note : NightNotes(run)) {
    notes += Indented(note, 2);
  }
  if (!notes.empty()) {
    blocks.push_back(notes);
  }
  // A green verdict must not be the last word of a run that is not green.
  const Answer answer = AnswerOf(run);
  blocks.push_back(answer.headline + ".\n");
  for (const Sentence& result : answer.results) {
    blocks.back() += Indented(Plain(result), 2);
  }
  return fmt::format("{}", fmt::join(blocks, "\n"));
}

}  // namespace fraglab
