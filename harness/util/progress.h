// What the user sees: results on stdout, and progress on stderr, stamped with the time since the
// start. Both are plain lines without colour, on a terminal too.
#pragma once

#include <functional>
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

// The share of a step that is done, from 0 to 1. Another thread asks, and only of a long step.
using Meter = std::function<double()>;

// "42%, about 3 min left". Short of an estimate, nothing.
std::string Outlook(double done, Seconds elapsed);

// Announces a step, and while it lasts says now and then how far it has come.
class Step {
 public:
  explicit Step(const std::string& title, const Meter& meter = {});

 private:
  std::jthread ticker_;
};

}  // namespace fraglab
