// RE2's matches on a std::string_view. In Debian 13 and others, RE2 takes only Abseil's own view.
#pragma once

#include <re2/re2.h>

#include <string_view>
#include <utility>

namespace fraglab {

inline re2::StringPiece PieceOf(std::string_view text) {
  return {text.data(), text.size()};
}

template <typename... Groups>
bool FullMatch(std::string_view text, const RE2& pattern, Groups&&... groups) {
  return RE2::FullMatch(PieceOf(text), pattern, std::forward<Groups>(groups)...);
}

template <typename... Groups>
bool PartialMatch(std::string_view text, const RE2& pattern, Groups&&... groups) {
  return RE2::PartialMatch(PieceOf(text), pattern, std::forward<Groups>(groups)...);
}

}  // namespace fraglab
