#include "verdict/statistics.h"

#include <algorithm>
#include <cmath>

namespace fraglab {
namespace {

double LogChoose(uint64_t n, uint64_t k) {
  const auto log_factorial = [](uint64_t x) {
    int sign = 0;
    return ::lgamma_r(static_cast<double>(x) + 1, &sign);
  };
  return log_factorial(n) - log_factorial(k) - log_factorial(n - k);
}

// That `in_first` of all the failures fall to `first`, if the rates are equal.
double ChanceOfSplit(const Rate& first, const Rate& second, uint64_t in_first) {
  const uint64_t failures = first.failures + second.failures;
  return std::exp(LogChoose(first.trials, in_first) +
                  LogChoose(second.trials, failures - in_first) -
                  LogChoose(first.trials + second.trials, failures));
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
  const auto chance = [&](uint64_t in_first) { return ChanceOfSplit(first, second, in_first); };
  // A little more, so that rounding does not drop an equally likely table.
  const double seen = chance(first.failures) * (1 + 1e-7);
  double sum = 0;
  for (uint64_t k = failures - std::min(failures, second.trials);
       k <= std::min(failures, first.trials); ++k) {
    sum += chance(k) <= seen ? chance(k) : 0;
  }
  return std::min(sum, 1.0);
}

double ChanceOfMoreFailures(const Rate& first, const Rate& second) {
  double sum = 0;
  for (uint64_t k = first.failures; k <= std::min(first.failures + second.failures, first.trials);
       ++k) {
    sum += ChanceOfSplit(first, second, k);
  }
  // To twelve places, so that 3 of 3 against 0 of 3 is 0.05 and not a hair more.
  return std::min(sum < 1e-6 ? sum : std::round(sum * 1e12) / 1e12, 1.0);
}

double RateNotRuledOut(uint64_t clean) {
  return 1 - std::pow(0.05, 1.0 / static_cast<double>(clean));
}

uint64_t TrialsToRuleOut(double rate, double confidence) {
  return static_cast<uint64_t>(
      std::max(1.0, std::ceil(std::log1p(-confidence) / std::log1p(-rate))));
}

}  // namespace fraglab
