#include "result/mtu_search.h"

#include "util/error.h"
#include "util/regex.h"

namespace fraglab {

MtuRange ParseMtuRange(const std::string& text) {
  MtuRange range;
  if (FullMatch(text, R"((\d{1,5}))", &range.low)) {
    return {range.low, range.low};
  }
  Require(FullMatch(text, R"((\d{1,5}) *- *(\d{1,5}))", &range.low, &range.high) &&
              range.low <= range.high,
          "'" + text + "' is not an MTU, or a range such as 32000-32768");
  return range;
}

std::optional<int> MtuSearch::Next() const {
  if (spoiled_ || clean_ == range_.high || failed_ == range_.low) {
    return std::nullopt;
  }
  if (failed_ == 0) {
    return range_.high;
  }
  const int low = std::max(clean_, range_.low);
  if (const int steps = (failed_ - low + step_ - 1) / step_; steps > 1) {
    return low + steps / 2 * step_;
  }
  return clean_ == 0 ? std::optional(range_.low) : std::nullopt;
}

void MtuSearch::Record(Outcome outcome) {
  const int mtu = Next().value_or(0);
  if (mtu != 0 && outcome == Outcome::kClean) {
    clean_ = mtu;
  } else if (mtu != 0 && IsFailure(outcome)) {
    failed_ = mtu;
  } else {
    spoiled_ = true;
  }
}

std::optional<int> MtuSearch::Stable() const {
  return spoiled_ || Next() ? std::nullopt : std::optional(clean_);
}

}  // namespace fraglab
