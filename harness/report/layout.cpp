#include "report/layout.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "report/legible.h"

namespace fraglab {
namespace {

constexpr size_t kGutter = 2;

// Narrows the widest column until the table fits, but none below its longest word.
std::vector<size_t> ColumnWidths(const Table& table, size_t columns) {
  std::vector<size_t> widths(table.front().size());
  std::vector<size_t> least(widths.size());
  for (const auto& row : table) {
    for (size_t i = 0; i < row.size(); ++i) {
      widths[i] = std::max(widths[i], OneLine(row[i]).size());
      for (const std::string& word : Wrap(row[i], 0)) {
        least[i] = std::max(least[i], word.size());
      }
    }
  }
  while (true) {
    size_t total = 0;
    size_t* widest = nullptr;
    for (size_t i = 0; i < widths.size(); ++i) {
      total += kGutter + widths[i];
      if (widths[i] > least[i] && (widest == nullptr || widths[i] >= *widest)) {
        widest = &widths[i];
      }
    }
    if (total <= columns || widest == nullptr) {
      return widths;
    }
    --*widest;
  }
}

}  // namespace

std::string Draw(const Table& table, size_t columns) {
  const std::vector<size_t> widths = ColumnWidths(table, columns);
  std::string out;
  for (const auto& row : table) {
    std::vector<std::string> lines;
    size_t start = kGutter;
    for (size_t i = 0; i < row.size(); ++i) {
      const std::vector<std::string> cell = Wrap(row[i], widths[i]);
      lines.resize(std::max(lines.size(), cell.size()));
      for (size_t n = 0; n < cell.size(); ++n) {
        lines[n] = fmt::format("{:{}}{}", lines[n], start, cell[n]);
      }
      start += widths[i] + kGutter;
    }
    out += fmt::format("{}\n", fmt::join(lines, "\n"));
  }
  return out;
}

std::string Indented(std::string_view text, size_t indent, size_t width) {
  std::string out;
  for (const std::string& line : Wrap(text, width - indent)) {
    out += std::string(indent, ' ') + line + "\n";
  }
  return out;
}

}  // namespace fraglab
