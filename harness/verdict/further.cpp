#include "verdict/further.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "result/mtu_search.h"
#include "result/names.h"

namespace fraglab {

std::optional<Ruling> RuleOnRefusals(std::span<const Tally> tallies) {
  const std::string variant = tallies.front().Setting("expect.most_refused");
  if (variant.empty()) {
    return std::nullopt;
  }
  const auto worst = std::ranges::find(tallies, variant, &Tally::variant);
  if (worst == tallies.end() || tallies.size() < 2) {
    return Ruling{Verdict::kInconclusive,
                  fmt::format("The scenario compares {} with other variants", variant)};
  }
  if (std::ranges::all_of(tallies, [](const Tally& tally) { return tally.Refused() == 0; })) {
    return Ruling{Verdict::kInconclusive, "No send was refused, so there was nothing to compare"};
  }
  for (const Tally& tally : tallies) {
    if (&tally != &*worst && tally.Refused() >= worst->Refused()) {
      return Ruling{Verdict::kUnexpected,
                    fmt::format("The scenario expects {} to have more sends refused than {}",
                                variant, tally.variant)};
    }
  }
  return Ruling{Verdict::kAsExpected,
                fmt::format("As the scenario expects, {} had the most sends refused", variant)};
}

std::optional<Ruling> RuleOnFate(std::span<const Tally> tallies) {
  const std::string fate = tallies.front().Setting("expect.fate");
  bool seen = false;
  for (const Tally& tally : tallies) {
    for (const Trial* trial : tally.trials) {
      if (!fate.empty() && trial->outcome == Outcome::kStalled && trial->calls.close.empty()) {
        return Ruling{Verdict::kInconclusive, "The file was never checked in " + trial->id};
      }
      for (const Damage& range : trial->damage) {
        if (!fate.empty() && Name(range.fate) != fate) {
          return Ruling{
              Verdict::kUnexpected,
              fmt::format("The scenario expects {} loss, and {} had a {} one",
                          fate == "none" ? "no" : "only " + fate, trial->id, Name(range.fate))};
        }
        seen = !fate.empty();
      }
    }
  }
  if (!seen) {
    return std::nullopt;
  }
  return Ruling{Verdict::kAsExpected, "As the scenario expects, every loss was " + fate};
}

std::vector<std::optional<int>> StableMtus(const Tally& tally) {
  const auto number = [&](const char* key) { return ParseMtuRange(tally.Setting(key)).low; };
  std::map<uint64_t, MtuSearch> searches;
  for (const Trial* trial : tally.trials) {
    if (trial->probe > 0 && !tally.part->IsHunt()) {
      const MtuSearch fresh({number("search.from"), number("link.mtu")},
                            std::max(number("search.step"), 1));
      searches.try_emplace(trial->round, fresh).first->second.Record(trial->outcome);
    }
  }
  std::vector<std::optional<int>> found;
  found.reserve(searches.size());
  for (const auto& [round, search] : searches) {
    found.push_back(search.Stable());
  }
  return found;
}

std::optional<Ruling> RuleOnStableMtu(std::span<const Tally> tallies) {
  std::vector<std::string> results;
  for (const Tally& tally : tallies) {
    const std::vector<std::optional<int>> found = StableMtus(tally);
    if (found.empty()) {
      continue;
    }
    if (found.size() < tally.planned || std::ranges::count(found, std::optional<int>()) > 0) {
      return Ruling{Verdict::kInconclusive, "A search did not finish on " + tally.variant};
    }
    const auto [least, most] = std::ranges::minmax(found);
    results.push_back(fmt::format(
        "{}{} on {}", *least, least == most ? "" : fmt::format(" to {}", *most), tally.variant));
    const std::string expected = tally.Setting("expect.stable_mtu." + tally.variant);
    if (!expected.empty() &&
        (*least < ParseMtuRange(expected).low || *most > ParseMtuRange(expected).high)) {
      return Ruling{Verdict::kUnexpected,
                    fmt::format("The largest stable MTU is {}, and the scenario expects {}",
                                results.back(), expected)};
    }
  }
  if (results.empty()) {
    return std::nullopt;
  }
  return Ruling{Verdict::kAsExpected,
                fmt::format("The largest stable MTU is {}", fmt::join(results, ", and "))};
}

}  // namespace fraglab
