// How much a few trials say.
#pragma once

#include <cstdint>

namespace fraglab {

struct Rate {
  uint64_t failures = 0;
  uint64_t trials = 0;

  Rate& operator+=(const Rate& other) {
    failures += other.failures;
    trials += other.trials;
    return *this;
  }
};

struct Interval {
  double low = 0;
  double high = 1;
};

// Wilson's 95% interval for the true rate.
Interval Confidence(const Rate& rate);
// Fisher's exact test, two-sided: the chance of so large a difference if the rates are equal.
double ChanceOfDifference(const Rate& first, const Rate& second);
// The same, one-sided: the chance that `first` has so many of the failures, or more.
double ChanceOfMoreFailures(const Rate& first, const Rate& second);
// The highest rate that so many clean trials do not rule out, with 95% confidence.
double RateNotRuledOut(uint64_t clean);
// How many clean trials in a row rule out a failure rate of `rate`, with that `confidence`.
uint64_t TrialsToRuleOut(double rate, double confidence);

}  // namespace fraglab
