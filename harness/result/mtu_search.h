// The search for the largest stable MTU, which takes any MTU above a failing one to fail too.
#pragma once

#include <optional>
#include <string>

#include "result/run.h"

namespace fraglab {

struct MtuRange {
  int low = 0;
  int high = 0;
};

// "32000-32768", or "65520". Throws BadInput.
MtuRange ParseMtuRange(const std::string& text);

class MtuSearch {
 public:
  MtuSearch(MtuRange range, int step) : range_(range), step_(step) {}

  // The MTU to try, until the search has ended.
  std::optional<int> Next() const;
  // What a trial at Next() came to. One that proves nothing ends the search.
  void Record(Outcome outcome);
  // 0 if even the lowest failed; nothing if the search is unfinished or was ended early.
  std::optional<int> Stable() const;

 private:
  MtuRange range_;
  int step_;
  int clean_ = 0;   // the largest so far
  int failed_ = 0;  // the smallest so far
  bool spoiled_ = false;
};

}  // namespace fraglab
