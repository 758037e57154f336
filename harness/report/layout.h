// Plain text of a given width.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace fraglab {

// Of a terminal.
inline constexpr size_t kColumns = 80;

// Rows of equal length. The first row and the first column are headings.
using Table = std::vector<std::vector<std::string>>;

std::string Draw(const Table& table, size_t columns);
// Always indented, so that nothing a guest printed can pass for a verdict line.
std::string Indented(std::string_view text, size_t indent, size_t width = kColumns);

}  // namespace fraglab
