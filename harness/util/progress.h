// What the user sees: results on stdout, and progress on stderr, stamped with the time since the
// start. Both are plain lines without colour, on a terminal too.
#pragma once

#include <string>
#include <string_view>
#include <thread>

#include "util/clock.h"

namespace fraglab {

// Throws if stdout cannot be written.
void Print(std::string_view text);

void SetVerbose(bool verbose);
void Say(std::string_view message);
// Only with -v, and unstamped, so that the line can be pasted.
void SayVerbose(std::string_view message);

// Announces a long step, and says that it is still going every half minute of its life.
class Step {
 public:
  explicit Step(const std::string& title);

 private:
  std::jthread ticker_;
};

}  // namespace fraglab
