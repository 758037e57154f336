#include "report/legible.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "util/text.h"

namespace fraglab {

std::string OneLine(std::string_view text) {
  return Printable(fmt::format("{}", fmt::join(Words(text), " ")));
}

std::string FirstLine(std::string_view text) {
  text = Trim(text);
  return OneLine(text.substr(0, text.find('\n')));
}

std::vector<std::string> Wrap(std::string_view text, size_t width) {
  std::vector<std::string> lines;
  for (const std::string_view raw : Words(text)) {
    const std::string word = Printable(raw);
    if (lines.empty() || lines.back().size() + 1 + word.size() > width) {
      lines.push_back(word);
    } else {
      lines.back() += " " + word;
    }
  }
  return lines;
}

}  // namespace fraglab
