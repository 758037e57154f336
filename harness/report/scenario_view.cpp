#include "report/scenario_view.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "report/evidence.h"
#include "report/grid.h"
#include "report/phrases.h"
#include "report/search_plot.h"
#include "report/tables.h"
#include "report/trial_view.h"
#include "util/text.h"
#include "verdict/verdict.h"

namespace fraglab {
namespace {

using namespace page;

// Of a table of cases that is not folded.
constexpr size_t kMostOpenRows = 12;

const char* ToneOf(const Tally& tally) {
  return tally.FailureRate().failures > 0 ? "bad" : tally.AllClean() ? "good" : "unsure";
}

Data ScoreView(const Tally& tally) {
  const Rate rate = tally.FailureRate();
  return Object{
      {"variant", Text(tally.variant)},
      {"label", Text(tally.Label())},
      {"outcomes", tally.Outcomes()},
      {"score", Score(tally)},
      {"to", tally.anchor},
      {"tone", ToneOf(tally)},
      {"failures", Number(rate.failures)},
      {"counted", Beyond(rate.trials, 0)},
      {"uncounted", Beyond(tally.Count(Outcome::kError) + tally.Count(Outcome::kNotExercised), 0)},
      {"interval", RangeOf(rate)}};
}

// The trials that were not clean come first, and the first trial is open.
Data TallyView(const Run& run, const Tally& tally) {
  std::vector<const Trial*> trials = tally.trials;
  std::ranges::stable_partition(
      trials, [](const Trial* trial) { return trial->outcome != Outcome::kClean; });
  return Object{{"variant", Text(tally.variant)},
                {"search", tally.part->IsHunt() ? Data(false) : SearchView(tally)},
                {"trials", Each(trials, [&](const Trial* const& trial) {
                   return TrialView(*trial, run.trials.size(), &trial == trials.data());
                 })}};
}

// For trials.html.mustache: those of a case, or of a scenario that has none.
Data TrialsView(const Run& run, const std::vector<Tally>& tallies, const Links& links) {
  const bool hunt = !tallies.empty() && tallies[0].part->IsHunt();
  return Object{
      {"table", hunt ? Data(false) : links(ComparisonTable(tallies))},
      {"tallies", Each(tallies, [&](const Tally& tally) { return TallyView(run, tally); })}};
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

Data CaseView(const Run& run, const ScenarioResult& scenario, const ScenarioResult& part,
              const Links& links, bool open) {
  std::vector<std::string> own;
  for (const auto& [key, value] : part.settings) {
    const auto shared = scenario.settings.find(key);
    if (key != "description" && (shared == scenario.settings.end() || shared->second != value)) {
      own.push_back(fmt::format("{}={}", key, value));
    }
  }
  const std::vector<Tally> tallies = TalliesOf(run, scenario, part);
  return Object{{"name", Text(part.name)},
                {"anchor", AnchorOf(scenario, part)},
                {"open", open},
                {"description", Text(part.description)},
                {"verdict", Text(VerdictOf(part))},
                {"tone", Tone(ExitCodeOf(part.verdict))},
                {"scores", Each(tallies, ScoreView)},
                {"summary", links(part.summary)},
                {"significance", Text(Significance(tallies))},
                {"own", Text(fmt::format("{}", fmt::join(own, " ")))},
                {"evidence", TrialsView(run, tallies, links)}};
}

// Each case is listed once, in the first group that fits it.
Data CaseGroups(const Run& run, const ScenarioResult& scenario, const Links& links) {
  struct Group {
    const char* title;
    const char* tone;
    std::vector<const ScenarioResult*> cases;
  };
  std::array<Group, 5> groups = {{{"did not go as expected", "bad"},
                                  {"proved too little", "unsure"},
                                  {"had failures that the scenario allows or expects", "bad"},
                                  {"had no trial that counts", "unsure"},
                                  {"had only clean trials", "good"}}};
  for (const ScenarioResult& part : scenario.cases) {
    const std::vector<Tally> tallies = TalliesOf(run, scenario, part);
    const ExitCode code = ExitCodeOf(part.verdict);
    const std::array fits = {
        code == ExitCode::kFinding, code != ExitCode::kOk && ExpectsSomething(tallies),
        std::ranges::any_of(tallies,
                            [](const Tally& any) { return any.FailureRate().failures > 0; }),
        tallies.empty() || !std::ranges::all_of(tallies, &Tally::AllClean), true};
    groups.at(std::ranges::find(fits, true) - fits.begin()).cases.push_back(&part);
  }
  Data list(Data::type::list);
  for (const Group& group : groups) {
    const auto view = [&](const ScenarioResult* part) {
      return CaseView(run, scenario, *part, links,
                      &group == groups.data() && part == group.cases[0]);
    };
    if (!group.cases.empty()) {
      list.push_back(
          Object{{"title", fmt::format("{} of {} {}", group.cases.size(),
                                       Counted(scenario.cases.size(), "case"), group.title)},
                 {"tone", group.tone},
                 {"open", &group != &groups.back()},
                 {"cases", Each(group.cases, view)}});
    }
  }
  return list;
}

}  // namespace

Data ScenarioView(const Run& run, const ScenarioResult& scenario, const Links& links) {
  const std::vector<Tally> tallies = TalliesOf(run, scenario);
  const std::optional<Grid> grid = GridOf(run, scenario);
  const ExitCode code = ExitCodeOf(scenario.verdict);
  const bool plain = scenario.cases.empty() && !scenario.IsHunt();
  const Links with_cases = links.With(scenario);
  const auto fact = [](const auto& item) { return Fact(item.first, item.second); };
  return Object{
      {"name", Text(scenario.name)},
      {"anchor", AnchorOf(scenario)},
      {"open", code != ExitCode::kOk || run.scenarios.size() <= kFewScenarios},
      {"description", Text(scenario.description)},
      {"verdict", Text(VerdictOf(scenario))},
      {"tone", Tone(code)},
      {"summary", with_cases(scenario.summary)},
      {"rates", plain ? Each(tallies, ScoreView) : Data(false)},
      {"significance", Text(plain ? Significance(tallies) : "")},
      {"tested", scenario.IsHunt() ? Data(false) : Each(WhatWasTested(run, tallies), fact)},
      {"grid", GridView(grid)},
      {"overview", scenario.cases.empty() || grid ? Data(false) : with_cases(CasesTable(tallies))},
      {"short_overview", tallies.size() <= kMostOpenRows},
      {"terms", Each(TermsOf(tallies), fact)},
      {"settings", Each(scenario.settings, fact)},
      {"groups", CaseGroups(run, scenario, links)},
      {"evidence", scenario.cases.empty() ? TrialsView(run, tallies, links) : Data(false)}};
}

}  // namespace fraglab
