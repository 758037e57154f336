#include "report/grid.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <set>

namespace fraglab {
namespace {

// Four columns of two scores fit a mail.
constexpr size_t kMostGridColumns = 4;

std::string SettingOf(const ScenarioResult& part, const std::string& key) {
  return part.settings.contains(key) ? part.settings.at(key) : "-";
}

// Appends the heading if it is new.
size_t PlaceOf(const ScenarioResult& part, const std::vector<std::string>& keys,
               std::vector<std::string>& headings) {
  std::string heading;
  for (const std::string& key : keys) {
    heading += (heading.empty() ? "" : ", ") + SettingOf(part, key);
  }
  if (std::ranges::count(headings, heading) == 0) {
    headings.push_back(heading);
  }
  return std::ranges::find(headings, heading) - headings.begin();
}

// The keys whose values differ, with how many each has. The one that changes least often is first.
std::vector<std::pair<std::string, size_t>> AxesOf(const std::vector<ScenarioResult>& cases) {
  std::multimap<size_t, std::pair<std::string, size_t>> by_changes;
  for (const auto& [key, value] : cases.front().settings) {
    std::set<std::string> values = {value};
    size_t changes = 0;
    for (size_t i = 1; i < cases.size(); ++i) {
      values.insert(SettingOf(cases[i], key));
      changes += SettingOf(cases[i], key) != SettingOf(cases[i - 1], key) ? 1 : 0;
    }
    if (changes > 0) {
      by_changes.insert({changes, {key, values.size()}});
    }
  }
  std::vector<std::pair<std::string, size_t>> axes;
  axes.reserve(by_changes.size());
  for (const auto& [changes, axis] : by_changes) {
    axes.push_back(axis);
  }
  return axes;
}

}  // namespace

std::optional<Grid> GridOf(const Run& run, const ScenarioResult& scenario) {
  if (scenario.cases.empty()) {
    return std::nullopt;
  }
  const auto axes = AxesOf(scenario.cases);
  Grid grid;
  size_t combinations = 1;
  for (size_t i = axes.size(); i-- > 0 && combinations <= scenario.cases.size();) {
    combinations *= axes[i].second;
    auto& keys = i > 0 && combinations <= kMostGridColumns ? grid.column_keys : grid.row_keys;
    keys.insert(keys.begin(), axes[i].first);
  }
  if (grid.column_keys.empty() || combinations != scenario.cases.size()) {
    return std::nullopt;
  }
  for (const ScenarioResult& part : scenario.cases) {
    const size_t row = PlaceOf(part, grid.row_keys, grid.rows);
    const size_t column = PlaceOf(part, grid.column_keys, grid.columns);
    grid.cells.resize(grid.rows.size());
    grid.cells[row].resize(std::max(grid.cells[row].size(), column + 1));
    if (!grid.cells[row][column].empty()) {
      return std::nullopt;
    }
    grid.cells[row][column] = TalliesOf(run, scenario, part);
  }
  for (auto& row : grid.cells) {
    row.resize(grid.columns.size());
  }
  // Scores are told apart by their place alone.
  const auto same_variants = [&](const std::vector<Tally>& cell) {
    return !cell.empty() &&
           std::ranges::equal(cell, grid.cells[0][0], {}, &Tally::variant, &Tally::variant);
  };
  const bool uniform = std::ranges::all_of(
      grid.cells, [&](const auto& row) { return std::ranges::all_of(row, same_variants); });
  return uniform ? std::optional(grid) : std::nullopt;
}

std::string Score(const Tally& tally) {
  const Rate rate = tally.FailureRate();
  return fmt::format("{}/{}{}", rate.failures, rate.trials,
                     rate.trials == 0 || rate.trials < tally.trials.size() ? "?" : "");
}

std::string Grid::Legend() const {
  std::vector<std::string> variants;
  for (const Tally& tally : cells[0][0]) {
    variants.push_back(tally.variant);
  }
  return fmt::format(
      "Rows: {}. Columns: {}. A cell is a case, with failed trials/all trials on {}; ? marks "
      "trials that proved nothing.",
      fmt::join(row_keys, ", "), fmt::join(column_keys, ", "), fmt::join(variants, ", then "));
}

Table Grid::AsTable() const {
  Table table = {columns};
  table[0].insert(table[0].begin(), "");
  for (size_t i = 0; i < rows.size(); ++i) {
    table.push_back({rows[i]});
    for (const std::vector<Tally>& cell : cells[i]) {
      std::string& text = table.back().emplace_back();
      for (const Tally& tally : cell) {
        text += (text.empty() ? "" : " ") + Score(tally);
      }
    }
  }
  return table;
}

}  // namespace fraglab
