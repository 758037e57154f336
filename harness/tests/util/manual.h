// Reads the manual, for the tests that hold it to the code.
#pragma once

#include "util/files.h"
#include "util/paths.h"
#include "util/regex.h"
#include "util/text.h"

namespace fraglab {

// The first group of each match.
inline std::vector<std::string> AllMatches(std::string_view text, const RE2& pattern) {
  std::vector<std::string> found;
  re2::StringPiece rest = PieceOf(text);
  for (std::string group; RE2::FindAndConsume(&rest, pattern, &group);) {
    found.push_back(group);
  }
  return found;
}

// What stands in backticks.
inline std::vector<std::string> Quoted(std::string_view text) {
  return AllMatches(text, "`([^`]+)`");
}

// The rows of the table whose first heading is that. Throws if there is none.
inline std::vector<std::vector<std::string>> ManualTable(const std::string& page,
                                                         const std::string& heading) {
  const std::string text = ReadFile(DataDir() / page);
  const std::string table =
      AllMatches(text, R"(\n\| )" + heading + R"( \|.*\n.*\n((?:\|.*\n)+))").at(0);
  std::vector<std::vector<std::string>> rows;
  for (const std::string_view line : Lines(table)) {
    rows.push_back(AllMatches(line.substr(1), R"(([^|]*)\|)"));
  }
  return rows;
}

}  // namespace fraglab
