// One line of a kernel's console log.
#pragma once

#include <string_view>

#include "util/regex.h"

namespace fraglab {

inline constexpr std::string_view kCutHere = "------------[ cut here ]";

// The timestamp need not start the line: the kernel does not wait for a program's newline.
inline std::string_view WithoutTimestamp(std::string_view line) {
  static const RE2 stamp(R"(\[ *\d+\.\d{6}\](?:\[ *[TC]\d+\])? ?)", RE2::Latin1);
  re2::StringPiece rest = PieceOf(line);
  RE2::FindAndConsume(&rest, stamp);
  return {rest.data(), rest.size()};
}

}  // namespace fraglab
