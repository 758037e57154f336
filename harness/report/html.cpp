// The values that report.html.mustache shows.
#include <fmt/format.h>

#include "report/certainty.h"
#include "report/findings.h"
#include "report/formats.h"
#include "report/night_notes.h"
#include "report/phrases.h"
#include "report/scenario_view.h"
#include "report/suite_view.h"
#include "report/tables.h"
#include "util/text.h"
#include "verdict/verdict.h"

namespace fraglab {
namespace {

using namespace page;

Data AnswerView(const Answer& answer) {
  return Object{{"headline", Text(answer.headline)},
                {"results", Each(answer.results, SentenceView)},
                {"compared", Text(answer.compared)},
                {"certainty", Text(answer.certainty)},
                {"first_look", SentenceView(answer.first_look)}};
}

Data HuntFindingView(const HuntFinding& finding, const Links& links) {
  auto facts = FactsOf(finding);
  std::erase_if(facts, [&](const auto& fact) { return fact.second == finding.reproduce; });
  return Object{
      {"signature", Text(finding.signature)},
      {"anchor", AnchorOf(finding)},
      {"variant", Text(finding.variant)},
      {"known", finding.known},
      {"steps", Text(finding.violation.steps)},
      {"facts", Each(facts,
                     [&](const auto& fact) {
                       return Object{{"label", fact.first}, {"value", links(fact.second)}};
                     })},
      {"reproduce", CommandView(finding.reproduce)},
      {"reproducer", finding.reproducer.empty() ? Data(false) : LinkView(finding.reproducer)}};
}

Data PatchesView(std::span<const std::string> patches, std::span<const std::string> ids = {}) {
  if (patches.empty()) {
    return false;
  }
  const auto view = [&](const std::string& name) {
    const size_t index = &name - patches.data();
    return Fact(name, index < ids.size() ? ids[index].substr(0, 12) : "");
  };
  return Object{{"count", Counted(patches.size(), "patch", "es")},
                {"has_ids", !ids.empty()},
                {"names", Each(patches, view)}};
}

Data VariantView(const VariantResult& variant) {
  const std::span patches(variant.patches);
  const size_t rig = patches.size() - variant.OwnPatches().size();
  return Object{{"name", Text(variant.name)},
                {"release", Text(variant.release)},
                {"key", Text(variant.key)},
                {"commit", Text(variant.commit)},
                {"changes", Text(variant.changes)},
                {"candidate", variant.role == VariantRole::kCandidate},
                {"series", PatchesView(variant.OwnPatches(), variant.patch_ids)},
                {"rig", PatchesView(patches.first(rig))}};
}

Data RunFacts(const Run& run) {
  Data facts(Data::type::list);
  facts << Fact("kernel source", run.kernel_source) << Fact("config", run.debug ? "debug" : "usual")
        << Fact("accelerator", run.accelerator + (run.accelerator_reason.empty() ? "" : ": ") +
                                   run.accelerator_reason)
        << Fact("seed", std::to_string(run.seed)) << Fact("started", run.started)
        << Fact("took", fmt::format("{:.0f} s", run.seconds));
  for (const auto& [name, version] : run.versions) {
    facts << Fact(name, version);
  }
  return facts;
}

// A finding, then what is in doubt, then the rest.
Data ScenariosView(const Run& run, const Links& links) {
  Data list(Data::type::list);
  for (const ExitCode code : {ExitCode::kFinding, ExitCode::kInconclusive, ExitCode::kOk}) {
    for (const ScenarioResult& scenario : run.scenarios) {
      if (ExitCodeOf(scenario.verdict) == code) {
        list.push_back(ScenarioView(run, scenario, links));
      }
    }
  }
  return list;
}

Data SuitesView(const Run& run, bool good) {
  Data list(Data::type::list);
  for (const Suite& suite : run.suites) {
    if (good == (ExitCodeOf(suite) == ExitCode::kOk)) {
      list.push_back(SuiteView(suite));
    }
  }
  return list.is_empty_list() ? Data(false) : Object{{"suites", list}};
}

}  // namespace

std::string ToHtml(const Run& run) {
  const ExitCode code = ExitCodeOf(run);
  const Links links(run);
  const auto finding = [&](const HuntFinding& one) { return HuntFindingView(one, links); };
  return Render("report.html",
                Object{{"standing", Text(Standing(code))},
                       {"tone", code == ExitCode::kOk && IsWeak(run) ? Data("unsure") : Tone(code)},
                       {"started", Text(run.started)},
                       {"plan", Text(run.night.shards == 1 ? run.night.plan : "")},
                       {"answer", AnswerView(AnswerOf(run))},
                       {"notes", Each(NightNotes(run), Text)},
                       {"crashes", links(CrashTable(run))},
                       {"hunted", Each(run.findings, finding)},
                       {"troubled_suites", SuitesView(run, false)},
                       {"scenarios", ScenariosView(run, links)},
                       {"good_suites", SuitesView(run, true)},
                       {"command", CommandView(run.command)},
                       {"facts", RunFacts(run)},
                       {"variants", Each(run.variants, VariantView)}});
}

}  // namespace fraglab
