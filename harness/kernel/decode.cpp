#include "kernel/decode.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "kernel/tools.h"
#include "util/regex.h"
#include "util/text.h"

namespace fraglab {

std::string DecodeStacks(std::string_view report, const fs::path& vmlinux) {
  static const RE2 frame(R"(([A-Za-z_][\w.]*)\+0x([0-9a-f]+)/0x[0-9a-f]+\s*$)", RE2::Latin1);
  static const RE2 place(R"(^(?:.*/linux/)?(?:\.build/)?(?:\.\.?/)*([^?]+:[1-9]\d*))");
  const std::vector<std::string_view> lines = Lines(report);
  std::vector<size_t> frames;
  std::string addresses;
  for (size_t i = 0; i < lines.size(); ++i) {
    std::string symbol;
    uint64_t offset = 0;
    if (PartialMatch(lines[i], frame, &symbol, RE2::Hex(&offset))) {
      // A return address is past its call, perhaps on the next line.
      const bool exact = offset == 0 || lines[i].find("RIP: ") != std::string_view::npos;
      addresses += fmt::format("{}+{:#x}\n", symbol, offset - (exact ? 0 : 1));
      frames.push_back(i);
    }
  }
  const std::string answer = Capture(Tool({"addr2line", "-e", vmlinux}), addresses).out;
  const std::vector<std::string_view> places = Lines(answer);
  if (places.size() != frames.size()) {
    return std::string(report);
  }
  std::vector<std::string> decoded(lines.begin(), lines.end());
  for (size_t i = 0; i < frames.size(); ++i) {
    if (std::string source; PartialMatch(places[i], place, &source)) {
      decoded[frames[i]] += " " + source;
    }
  }
  return fmt::format("{}\n", fmt::join(decoded, "\n"));
}

}  // namespace fraglab
