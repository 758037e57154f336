// The values that report.html.mustache shows.
#include <fmt/format.h>

#include <array>

#include "report/checks.h"
#include "report/evidence.h"
#include "report/findings.h"
#include "report/formats.h"
#include "report/grid.h"
#include "report/night_notes.h"
#include "report/page.h"
#include "report/phrases.h"
#include "report/search_plot.h"
#include "report/tables.h"
#include "report/trial_view.h"
#include "result/names.h"
#include "verdict/verdict.h"

namespace fraglab {
namespace {

using namespace page;

constexpr const char* kTemplate =
#include <fmt/ranges.h>

#include "report.html.mustache.inc"
    ;

// One trial of each tally is open: its first that was not clean, if it has one.
Data TallyView(const Run& run, const Tally& tally) {
  const auto odd = std::ranges::find_if(
      tally.trials, [](const Trial* trial) { return trial->outcome != Outcome::kClean; });
  const auto shown = odd == tally.trials.end() ? tally.trials.begin() : odd;
  const Rate rate = tally.FailureRate();
  return Object{
      {"variant", Text(tally.Label())},
      {"search", tally.part->IsHunt() ? Data(false) : SearchView(tally)},
      {"failures", Number(rate.failures)},
      {"counted", Beyond(rate.trials, 0)},
      {"uncounted", Beyond(tally.Count(Outcome::kError) + tally.Count(Outcome::kNotExercised), 0)},
      {"rate_tone", rate.trials == 0    ? "unsure"
                    : rate.failures > 0 ? "bad"
                                        : "good"},
      {"interval", Describe(Confidence(rate))},
      {"trials", Each(tally.trials, [&](const Trial* trial) {
         return TrialView(*trial, run.trials.size(), trial == *shown);
       })}};
}

Data RowView(const std::vector<std::string>& row) {
  return Object{{"heading", Text(row.front())}, {"cells", Each(std::span(row).subspan(1), Text)}};
}

Data TableView(const Table& table) {
  if (table.size() < 2) {
    return false;
  }
  return Object{
      {"columns", Each(table.front(), [](const std::string& text) { return Fact(text, ""); })},
      {"rows", Each(std::span(table).subspan(1), RowView)}};
}

Data ScoreView(const Tally& tally) {
  return Object{{"score", Text(Score(tally))},
                {"label", Text(tally.Label() + ": " + tally.Outcomes())},
                {"tone", tally.FailureRate().failures > 0 ? "bad"
                         : tally.AllClean()               ? "good"
                                                          : "unsure"}};
}

Data GridView(const std::optional<Grid>& grid) {
  if (!grid) {
    return false;
  }
  const auto cell = [](const std::vector<Tally>& tallies) -> Data {
    return Object{{"scores", Each(tallies, ScoreView)}};
  };
  const auto row = [&](const std::string& heading) -> Data {
    return Object{{"heading", Text(heading)},
                  {"cells", Each(grid->cells.at(&heading - grid->rows.data()), cell)}};
  };
  return Object{{"legend", Text(grid->Legend())},
                {"columns", Each(grid->columns, Text)},
                {"rows", Each(grid->rows, row)}};
}

Data CaseView(const Run& run, const ScenarioResult& scenario, const ScenarioResult& part) {
  std::vector<std::string> own;
  for (const auto& [key, value] : part.settings) {
    const auto shared = scenario.settings.find(key);
    if (key != "description" && (shared == scenario.settings.end() || shared->second != value)) {
      own.push_back(fmt::format("{}={}", key, value));
    }
  }
  return Object{{"name", Text(part.name)},
                {"description", Text(part.description)},
                {"verdict", Text(VerdictOf(part))},
                {"tone", Tone(ExitCodeOf(part.verdict))},
                {"summary", Text(part.summary)},
                {"significance", Text(Significance(TalliesOf(run, scenario, part)))},
                {"own", Text(fmt::format("{}", fmt::join(own, " ")))}};
}

Data ScenarioView(const Run& run, const ScenarioResult& scenario) {
  const std::vector<Tally> tallies = TalliesOf(run, scenario);
  return Object{
      {"name", Text(scenario.name)},
      {"description", Text(scenario.description)},
      {"verdict", Text(VerdictOf(scenario))},
      {"tone", Tone(ExitCodeOf(scenario.verdict))},
      {"summary", Text(scenario.summary)},
      {"settings",
       Each(scenario.settings, [](const auto& item) { return Fact(item.first, item.second); })},
      {"grid", GridView(GridOf(run, scenario))},
      {"hunt", scenario.IsHunt()},
      {"table", scenario.IsHunt() ? Data(false) : TableView(ComparisonTable(tallies))},
      {"cases",
       Each(scenario.cases, [&](const auto& part) { return CaseView(run, scenario, part); })},
      {"anchor", Number(&scenario - run.scenarios.data())},
      {"significance", Text(scenario.IsHunt() ? "" : Significance(tallies))},
      {"tested", Each(WhatWasTested(run, tallies),
                      [](const auto& item) { return Fact(item.first, item.second); })},
      {"tallies", Each(tallies, [&](const Tally& tally) { return TallyView(run, tally); })}};
}

Data HuntFindingView(const HuntFinding& finding) {
  return Object{
      {"signature", Text(finding.signature)},
      {"variant", Text(finding.variant)},
      {"known", finding.known},
      {"steps", Text(finding.violation.steps)},
      {"facts",
       Each(FactsOf(finding), [](const auto& item) { return Fact(item.first, item.second); })},
      {"reproducer", finding.reproducer.empty() ? Data(false) : LinkView(finding.reproducer)}};
}

Data CheckView(const TestCheck& check) {
  // In the order of CheckStatus.
  constexpr std::array kWords = {"pass", "xfail", "skip", "fail", "error"};
  return Object{{"name", Text(check.name)},
                {"status", kWords.at(static_cast<size_t>(check.status))},
                {"message", Text(check.message)},
                {"log", Text(check.log)}};
}

Data SuiteView(const Suite& suite) {
  const ExitCode code = ExitCodeOf(suite);
  return Object{{"name", Text(SuiteName(suite))},
                {"kind", Text(suite.kind)},
                {"variant", Text(suite.variant)},
                {"tone", Tone(code)},
                {"standing", Text(Standing(code))},
                {"open", code != ExitCode::kOk},
                {"counts", Describe(CountCases(suite))},
                {"reproduce", Text(suite.reproduce)},
                {"checks", Each(ChecksOf(suite).checks, CheckView)},
                {"console", suite.console.empty() ? Data(false) : LinkView(suite.console)}};
}

Data VariantView(const VariantResult& variant) {
  return Object{{"name", Text(variant.name)},
                {"release", Text(variant.release)},
                {"key", Text(variant.key)},
                {"commit", Text(variant.commit)},
                {"patches", Each(variant.patches, Text)}};
}

Data RunView(const Run& run) {
  const ExitCode code = ExitCodeOf(run);
  Data facts(Data::type::list);
  facts << Fact("command", run.command) << Fact("kernel source", run.kernel_source)
        << Fact("config", run.debug ? "debug" : "usual")
        << Fact("accelerator", run.accelerator + (run.accelerator_reason.empty() ? "" : ": ") +
                                   run.accelerator_reason)
        << Fact("seed", std::to_string(run.seed)) << Fact("started", run.started)
        << Fact("took", fmt::format("{:.0f} s", run.seconds));
  for (const auto& [name, version] : run.versions) {
    facts << Fact(name, version);
  }
  return Object{
      {"standing", Text(Standing(code))},
      {"tone", Tone(code)},
      {"shortfall", Text(Shortfall(run))},
      {"notes", Each(NightNotes(run), Text)},
      {"crashes", TableView(CrashTable(run))},
      {"facts", facts},
      {"hunted", Each(run.findings, HuntFindingView)},
      {"variants", Each(run.variants, VariantView)},
      {"scenarios", Each(run.scenarios, [&](const auto& item) { return ScenarioView(run, item); })},
      {"has_suites", !run.suites.empty()},
      {"suites", Each(run.suites, SuiteView)}};
}

}  // namespace

std::string ToHtml(const Run& run) {
  return Render(kTemplate, RunView(run));
}

}  // namespace fraglab
