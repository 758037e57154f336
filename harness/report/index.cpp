#include "report/index.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <ranges>

#include "report/layout.h"
#include "report/page.h"
#include "report/phrases.h"
#include "util/text.h"

namespace fraglab {
namespace {

using namespace page;

constexpr size_t kNightsDrawn = 30;

struct Heading {
  const char* name;
  const char* tone;
  const char* meaning;
};

// In the order of Trend.
constexpr std::array<Heading, 6> kHeadings = {{
    {"new", "bad", "Failed last night, against expectation, and not the night before."},
    {"unproven", "unsure", "No trial counted last night."},
    {"flaky", "unsure", "Fails in some trials or nights, and not in others."},
    {"fixed", "good", "Failed the night before, and not last night."},
    {"known", "xfail", "Failed again, or as its scenario expects."},
    {"passing", "good", "Did not fail."},
}};

const Heading& HeadingOf(Trend trend) {
  return kHeadings.at(static_cast<size_t>(trend));
}

std::string Failed(const Rate& rate) {
  return rate.trials == 0 ? "-" : fmt::format("{} of {}", rate.failures, rate.trials);
}

std::string InReport(const std::string& night, const std::string& anchor) {
  return Href(night + "/report.html") + (anchor.empty() ? "" : "#" + anchor);
}

Data Bars(const TrendRow& row) {
  const auto nights = std::span(row.nights).last(std::min(row.nights.size(), kNightsDrawn));
  return Each(nights, [&](const Rate& rate) {
    const char* tone = rate.trials == 0 ? "xfail" : rate.failures > 0 ? "bad" : "good";
    const auto& [night, anchor] = row.places.at(&rate - row.nights.data());
    return Object{{"href", InReport(night, anchor)},
                  {"x", Number(6 * (&rate - nights.data()))},
                  {"height", Number(2 + 18 * rate.failures / std::max<uint64_t>(rate.trials, 1))},
                  {"tone", tone},
                  {"label", Text(night + ": " + Failed(rate))}};
  });
}

Data TrendView(const TrendRow& row) {
  const Rate& last = row.nights.back();
  const bool compared = last.trials > 0 && row.earlier.trials > 0;
  // The last night that has it.
  const auto& [night, anchor] = *std::ranges::find_if(
      std::views::reverse(row.places), [](const auto& place) { return !place.second.empty(); });
  return Object{
      {"href", InReport(night, anchor)},
      {"failing", last.failures > 0},
      {"subject", Text(row.subject)},
      {"expected", row.expected},
      {"last", Failed(last)},
      {"interval", last.trials == 0 ? "-" : RangeOf(last)},
      {"earlier", Failed(row.earlier)},
      {"chance", compared ? fmt::format("{:.2g}", ChanceOfDifference(last, row.earlier)) : "-"},
      {"bars", Bars(row)}};
}

// Against the last night of its plan that built any.
std::string ChangedKernels(std::span<const NightSummary> nights, const NightSummary& last) {
  std::vector<std::string> changed;
  for (const NightSummary& night : std::views::reverse(nights.first(&last - nights.data()))) {
    if (night.plan == last.plan && !night.builds.empty()) {
      for (const auto& [name, key] : last.builds) {
        if (night.builds.contains(name) && night.builds.at(name) != key) {
          changed.push_back(name);
        }
      }
      break;
    }
  }
  return fmt::to_string(fmt::join(changed, ", "));
}

const char* MeaningOf(const NightSummary& night) {
  switch (night.standing) {
    case ExitCode::kOk:
      return "everything went as expected";
    case ExitCode::kFinding:
      return "something did not go as expected";
    case ExitCode::kHarnessError:
      return "no answer, as the harness failed";
    default:
      return night.tallies.empty() && night.trials == 0
                 ? "no answer, as nothing ran or could be read"
                 : "no answer, as it proves too little";
  }
}

Data NightView(const NightSummary& night) {
  const auto trouble = [&](const Trouble& one) {
    const auto link = [&](const Mention& mention) {
      return Object{{"name", Text(mention.text)},
                    {"href", InReport(night.folder, mention.anchor)},
                    {"after", &mention == &one.about.back() ? ": " : ", "}};
    };
    return Object{{"text", Text(one.text)}, {"about", Each(one.about, link)}};
  };
  return Object{{"started", Text(night.started)},
                {"href", InReport(night.folder, "")},
                {"plan", Text(night.plan)},
                {"meaning", MeaningOf(night)},
                {"troubles", Each(night.troubles, trouble)},
                {"standing", Text(Standing(night.standing))},
                {"tone", Tone(night.standing)},
                {"trials", Number(night.trials)},
                {"rig_errors", Number(night.rig_errors)}};
}

std::vector<TrendRow> Only(std::vector<TrendRow> rows, const Heading& heading) {
  std::erase_if(rows, [&](const TrendRow& row) { return &HeadingOf(row.trend) != &heading; });
  return rows;
}

}  // namespace

std::string IndexHtml(std::span<const NightSummary> nights) {
  const std::vector<TrendRow> rows = Trends(nights);
  const auto section = [&](const Heading& heading) {
    const std::vector<TrendRow> own = Only(rows, heading);
    return Object{{"name", heading.name},        {"tone", own.empty() ? "xfail" : heading.tone},
                  {"meaning", heading.meaning},  {"count", Number(own.size())},
                  {"any", !own.empty()},         {"open", &heading != &kHeadings.back()},
                  {"rows", Each(own, TrendView)}};
  };
  Data list(Data::type::list);
  std::set<std::string> plans;
  for (const NightSummary& night : std::views::reverse(nights)) {
    list.push_back(NightView(night));
    plans.insert(night.plan);
  }
  plans.erase("");
  return Render("index.html",
                Object{{"latest", NightView(DecidingNight(nights))},
                       {"plans", Text(fmt::to_string(fmt::join(plans, ", ")))},
                       {"changed", Text(ChangedKernels(nights, DecidingNight(nights)))},
                       {"several", plans.size() > 1},
                       {"sections", Each(kHeadings, section)},
                       {"nights", list}});
}

std::string IndexJson(std::span<const NightSummary> nights) {
  nlohmann::ordered_json index;
  for (const NightSummary& night : nights) {
    index["nights"].push_back({{"folder", night.folder},
                               {"started", night.started},
                               {"plan", night.plan},
                               {"exit_code", night.standing},
                               {"trials", night.trials},
                               {"rig_errors", night.rig_errors}});
  }
  index["trends"] = nlohmann::json::array();
  for (const TrendRow& row : Trends(nights)) {
    index["trends"].push_back({{"subject", row.subject},
                               {"trend", HeadingOf(row.trend).name},
                               {"expected", row.expected},
                               {"failures", row.nights.back().failures},
                               {"trials", row.nights.back().trials}});
  }
  return index.dump(2, ' ', false, nlohmann::json::error_handler_t::replace) + "\n";
}

std::string IndexText(std::span<const NightSummary> nights) {
  const std::vector<TrendRow> rows = Trends(nights);
  std::vector<std::string> counts;
  counts.reserve(kHeadings.size());
  for (const Heading& heading : kHeadings) {
    counts.push_back(fmt::format("{} {}", Only(rows, heading).size(), heading.name));
  }
  Table table = {{"trend", "of", "failed", "earlier"}};
  for (const TrendRow& row : rows) {
    if (row.trend < Trend::kKnown) {
      table.push_back(
          {HeadingOf(row.trend).name, row.subject, Failed(row.nights.back()), Failed(row.earlier)});
    }
  }
  // Or a night that never started would read as a quiet one.
  std::string problems;
  for (const Trouble& trouble : DecidingNight(nights).troubles) {
    problems +=
        trouble.about.empty() ? Indented("Last night is incomplete: " + trouble.text, 2) : "";
  }
  return fmt::format("Over {}: {}\n{}{}", Counted(nights.size(), "night"), fmt::join(counts, ", "),
                     problems, table.size() > 1 ? Draw(table, 80) : "");
}

}  // namespace fraglab
