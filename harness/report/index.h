// The page over many nights. They are oldest first, and there is at least one.
#pragma once

#include "verdict/trends.h"

namespace fraglab {

std::string IndexHtml(std::span<const NightSummary> nights);
std::string IndexJson(std::span<const NightSummary> nights);
// Only what is new, unproven, flaky or fixed, and counts of the rest.
std::string IndexText(std::span<const NightSummary> nights);

}  // namespace fraglab
