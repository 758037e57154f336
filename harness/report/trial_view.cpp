#include "report/trial_view.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "report/chart.h"
#include "report/evidence.h"
#include "report/files.h"
#include "report/phrases.h"
#include "result/anchors.h"
#include "result/names.h"
#include "util/text.h"

namespace fraglab {
namespace {

using namespace page;

// Shared among the trials of a page.
constexpr size_t kRangesAPage = 2000;
constexpr size_t kSitesAPage = 500;
constexpr size_t kOopsBytesAPage = 1 << 20;
constexpr size_t kTrialsWithCounters = 200;

std::string PressureText(const Pressure& pressure) {
  const std::string meanwhile = fmt::format("{:.1f} s, {} moved meanwhile", pressure.seconds,
                                            FormatSize(pressure.bytes_moved));
  if (pressure.reclaimed_pages > 0) {
    return fmt::format("a full page cache, {} pages reclaimed in {}", pressure.reclaimed_pages,
                       meanwhile);
  }
  if (pressure.injected > 0) {
    return fmt::format("fail_page_alloc, a stand-in, refused order {} and up {} times in {}",
                       pressure.order, pressure.injected, meanwhile);
  }
  if (pressure.by_command) {
    return "what the scenario's command left, for " + meanwhile;
  }
  if (pressure.order == 0) {
    return "none";
  }
  return fmt::format("order {} {}, {} pages pinned for {}", pressure.order,
                     pressure.exhausted ? "exhausted" : "NOT exhausted", pressure.pinned_pages,
                     meanwhile);
}

Data TrialFacts(const Trial& trial) {
  const Pressure& pressure = trial.pressure;
  Data facts(Data::type::list);
  facts << Fact("seed", std::to_string(trial.seed)) << Fact("write()", Describe(trial.calls.write))
        << Fact("read()", Describe(trial.calls.read)) << Fact("fsync()", trial.calls.fsync)
        << Fact("close()", trial.calls.close)
        << Fact("the client's view", Describe(trial.client_view))
        << Fact("link", Describe(trial.link)) << Fact("mount", trial.mount)
        << Fact("pressure", PressureText(pressure))
        << Fact("failed allocations", std::to_string(trial.allocation_failures));
  if (pressure.seconds > 0) {
    facts << Fact("longest stall", fmt::format("{:.1f} s", pressure.longest_stall));
  }
  return facts << Fact("the harness error of a first try",
                       fmt::format("{}", fmt::join(trial.rig_errors, "; ")))
               << Fact("the whole record", trial.details) << Fact("its events", trial.events)
               << Fact("took", fmt::format("{:.1f} s", trial.seconds));
}

std::string Counters(const Trial& trial) {
  std::string text;
  for (const auto& [name, growth] : trial.counters) {
    text += fmt::format("{} {}\n", name, growth);
  }
  return text;
}

Data RangeView(const Trial& trial, const Damage& range) {
  return Object{{"offset", Number(range.offset)},
                {"length", Number(range.length)},
                {"kind", Text(Name(range.kind))},
                {"fate", Text(Explain(range.fate))},
                {"steps", Each(ChainOfCause(trial, range), Text)}};
}

Data SiteView(const FailureSite& site) {
  return Object{{"count", Number(site.count)},
                {"order", std::to_string(site.order)},
                {"gfp", Text(site.gfp)},
                {"caller", Text(site.caller)},
                {"stack", Text(fmt::format("{}", fmt::join(site.stack, "\n")))}};
}

Data TestView(const std::pair<SuiteCase, std::string>& anchored) {
  const auto& [test, anchor] = anchored;
  return Object{{"name", Text(test.name)},
                {"anchor", anchor},
                {"message", false},
                {"status", Text(Name(test.status))},
                {"log", Text(test.status == CaseStatus::kPass ? "" : test.log.substr(0, 4096))}};
}

Data StuckView(const Trial& trial, size_t room) {
  if (!trial.stall || trial.stall->state.empty()) {
    return false;
  }
  const std::map<std::string, std::string>& state = trial.stall->state;
  return Object{{"state", Each(state, [&](const auto& section) {
                   return Fact(section.first, section.second.substr(0, room / state.size()));
                 })}};
}

}  // namespace

Data TrialView(const Trial& trial, size_t trials, bool open) {
  const size_t ranges = std::clamp<size_t>(kRangesAPage / trials, 1, 50);
  const size_t sites = std::min<size_t>(kSitesAPage / trials, 5);
  const size_t room = std::max<size_t>(kRangesAPage / trials, 5);
  std::vector<std::pair<SuiteCase, std::string>> tests;
  for (const std::string& anchor : AnchorsOf(trial.tests, AnchorOf(trial))) {
    tests.emplace_back(trial.tests[tests.size()], anchor);
  }
  std::ranges::stable_partition(
      tests, [](const auto& test) { return test.first.status == CaseStatus::kFail; });
  // An unmarked map is a green bar, which only a clean trial may wear.
  const bool mapped = trial.programs == 0 && (trial.file_size > 0 || trial.output.empty()) &&
                      (trial.outcome == Outcome::kClean || !trial.damage.empty());
  return Object{
      {"id", Text(trial.id)},
      {"anchor", AnchorOf(trial)},
      {"open", open},
      {"outcome", Text(Name(trial.outcome))},
      {"reason", Text(trial.reason)},
      {"findings",
       Each(std::span(trial.findings).subspan(std::min<size_t>(trial.findings.size(), 1)),
            [](const TrialFinding& finding) { return Text(finding.text); })},
      {"stuck", StuckView(trial, open ? kOopsBytesAPage : kOopsBytesAPage / trials)},
      {"mapped", mapped},
      {"lost", FormatSize(trial.lost_bytes)},
      {"size", FormatSize(trial.file_size)},
      {"marks", MapView(DamageMap(trial))},
      {"chart", ChartView(trial)},
      {"dropped", Beyond(trial.trace_events_dropped, 0)},
      {"facts", TrialFacts(trial)},
      {"counters", Text(trials <= kTrialsWithCounters ? Counters(trial) : "")},
      {"ranges", Each(First(trial.damage, ranges),
                      [&](const Damage& range) { return RangeView(trial, range); })},
      {"more_ranges", Beyond(trial.damage.size(), ranges)},
      {"sites", Each(First(trial.failure_sites, sites), SiteView)},
      {"more_sites", Beyond(trial.failure_sites.size(), sites)},
      {"oops", Text(trial.oops.substr(0, kOopsBytesAPage / trials))},
      {"output", Text(trial.output.substr(0, kOopsBytesAPage / trials))},
      {"tests", Each(First(tests, room), TestView)},
      {"more_tests", Beyond(tests.size(), room)},
      {"broken",
       Text(trial.violation ? trial.violation->steps.substr(0, kOopsBytesAPage / trials) : "")},
      {"outputs", Each(First(trial.outputs, room), LinkView)},
      {"reproduce", CommandView(trial.reproduce)},
      {"consoles", Each(trial.consoles, LinkView)}};
}

}  // namespace fraglab
