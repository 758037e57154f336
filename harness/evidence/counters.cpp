#include "evidence/counters.h"

#include <charconv>

#include "util/error.h"
#include "util/text.h"

namespace fraglab {
namespace {

Error Malformed(const std::string& problem, std::string_view line) {
  return HarnessError("cannot read counters: " + problem + " in '" + Printable(line) + "'");
}

template <typename Number>
bool Parse(std::string_view word, Number& value) {
  const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), value);
  return error == std::errc() && end == word.data() + word.size();
}

// Most counters are unsigned 64-bit, but Tcp MaxConn is -1.
int64_t Value(std::string_view word, std::string_view line) {
  if (int64_t value = 0; Parse(word, value)) {
    return value;
  }
  if (uint64_t value = 0; Parse(word, value)) {
    return static_cast<int64_t>(value);
  }
  throw Malformed("'" + Printable(word) + "' is not a number", line);
}

std::vector<std::string_view> FilledLines(std::string_view text) {
  std::vector<std::string_view> lines = Lines(text);
  std::erase_if(lines, [](std::string_view line) { return Trim(line).empty(); });
  return lines;
}

}  // namespace

std::map<std::string, int64_t> ParseSnmp(std::string_view text) {
  std::map<std::string, int64_t> counters;
  const std::vector<std::string_view> lines = FilledLines(text);
  for (size_t i = 0; i < lines.size(); i += 2) {
    const auto names = Words(lines[i]);
    const auto values = Words(i + 1 < lines.size() ? lines[i + 1] : "");
    if (names.size() != values.size() || names[0] != values[0] || !names[0].ends_with(':')) {
      throw Malformed("no line of values matches the names", lines[i]);
    }
    const std::string group(names[0].substr(0, names[0].size() - 1));
    for (size_t column = 1; column < names.size(); ++column) {
      counters[group + std::string(names[column])] = Value(values[column], lines[i + 1]);
    }
  }
  return counters;
}

std::map<std::string, int64_t> ParseKeyValues(std::string_view text) {
  std::map<std::string, int64_t> counters;
  for (const std::string_view line : FilledLines(text)) {
    const auto words = Words(line);
    if (words.size() != 2) {
      throw Malformed("expected a key and a value", line);
    }
    counters[std::string(words[0])] = Value(words[1], line);
  }
  return counters;
}

std::vector<uint64_t> ParseBuddyinfo(std::string_view text) {
  constexpr size_t kFirstOrder = 4;  // after "Node 0, zone Normal"
  std::vector<uint64_t> blocks;
  for (const std::string_view line : FilledLines(text)) {
    const auto words = Words(line);
    if (words.size() <= kFirstOrder || words[2] != "zone") {
      throw Malformed("expected a zone and its free blocks", line);
    }
    blocks.resize(std::max(blocks.size(), words.size() - kFirstOrder));
    for (size_t column = kFirstOrder; column < words.size(); ++column) {
      blocks[column - kFirstOrder] += Value(words[column], line);
    }
  }
  return blocks;
}

}  // namespace fraglab
