#include "verdict/statistics.h"

#include <algorithm>
#include <cmath>

namespace fraglab {
namespace {

double LogChoose(uint64_t n, uint64_t k) {
  const auto log_factorial = [](uint64_t x) { return std::lgamma(static_cast<double>(x) + 1); };
  return log_factorial(n) - log_factorial(k) - log_factorial(n - k);
}

}  // namespace

Interval Confidence(const Rate& rate) {
  if (rate.trials == 0) {
    return {};
  }
  constexpr double kZ = 1.959964;
  const auto n = static_cast<double>(rate.trials);
  const auto k = static_cast<double>(rate.failures);
  const double centre = (k + kZ * kZ / 2) / (n + kZ * kZ);
  const double spread = kZ * std::sqrt(k * (n - k) / n + kZ * kZ / 4) / (n + kZ * kZ);
  return {std::max(centre - spread, 0.0), std::min(centre + spread, 1.0)};
}

double ChanceOfDifference(const Rate& first, const Rate& second) {
  const uint64_t failures = first.failures + second.failures;
  const auto chance = [&](uint64_t in_first) {
    return std::exp(LogChoose(first.trials, in_first) +
                    LogChoose(second.trials, failures - in_first) -
                    LogChoose(first.trials + second.trials, failures));
  };
  // A little more, so that rounding does not drop an equally likely table.
  const double seen = chance(first.failures) * (1 + 1e-7);
  double sum = 0;
  for (uint64_t k = failures - std::min(failures, second.trials);
       k <= std::min(failures, first.trials); ++k) {
    sum += chance(k) <= seen ? chance(k) : 0;
  }
  return std::min(sum, 1.0);
}

uint64_t TrialsToRuleOut(double rate, double confidence) {
  return static_cast<uint64_t>(
      std::max(1.0, std::ceil(std::log1p(-confidence) / std::log1p(-rate))));
}

}  // namespace fraglab
