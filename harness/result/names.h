// The words that run.json, scenario files and reports use for each enumeration.
#pragma once

#include <array>
#include <span>
#include <string_view>

#include "result/run.h"

namespace fraglab {

// Each in the order of its enumeration.
template <typename Enum>
inline constexpr std::array<const char*, 0> kNamesOf = {};
template <>
inline constexpr std::array kNamesOf<Outcome> = {"clean",         "corrupt", "stalled", "crashed",
                                                 "not-exercised", "error",   "failed"};
template <>
inline constexpr std::array kNamesOf<Verdict> = {
    "fixed", "not-fixed", "regressed", "as-expected", "unexpected", "inconclusive", "no-worse"};
template <>
inline constexpr std::array kNamesOf<VariantRole> = {"control", "baseline", "candidate"};
template <>
inline constexpr std::array kNamesOf<CaseStatus> = {"pass", "fail", "skip"};
template <>
inline constexpr std::array kNamesOf<DamageKind> = {"hole",      "zeros",   "missing", "stale",
                                                    "misplaced", "foreign", "garbled"};
template <>
inline constexpr std::array kNamesOf<Fate> = {"unknown", "reported", "silent", "unsynced"};

template <typename Enum>
concept Named = !kNamesOf<Enum>.empty();

template <Named Enum>
std::string_view Name(Enum value) {
  return kNamesOf<Enum>.at(static_cast<size_t>(value));
}

// An unknown word is a BadInput that offers the nearest name.
size_t IndexOfName(std::string_view word, std::span<const char* const> names);

template <Named Enum>
Enum Parse(std::string_view word) {
  return static_cast<Enum>(IndexOfName(word, kNamesOf<Enum>));
}

}  // namespace fraglab
