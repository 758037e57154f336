#include "result/signature.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "util/text.h"

namespace fraglab {

std::string SignatureOf(const Violation& violation) {
  return fmt::format("{}: {}{}{}", violation.rule, violation.kind,
                     violation.faults.empty() ? "" : " after ", fmt::join(violation.faults, ", "));
}

bool IsAlike(const Violation& a, const Violation& b) {
  return a.rule == b.rule && a.kind == b.kind;
}

bool IsCovered(const Violation& violation, std::string_view signatures) {
  const std::string base = SignatureOf({violation.rule, violation.kind});
  const auto had = [&](std::string_view action) {
    return std::ranges::count(violation.faults, action.substr(0, action.find(','))) > 0;
  };
  return std::ranges::any_of(Lines(signatures), [&](std::string_view line) {
    line = Trim(line);
    return line == base || (line.starts_with(base + " after ") &&
                            std::ranges::all_of(Words(line.substr(base.size() + 7)), had));
  });
}

}  // namespace fraglab
