#include "doctor/chronology.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

namespace fraglab::doctor {
namespace {

bool IsInATrace(const Message* message) {
  return message != nullptr && (message->text.find("+0x") != std::string::npos ||
                                message->text == "<TASK>" || message->text == "<IRQ>");
}

bool IsAHeader(const Message* message) {
  return message->text.find("allocation fail") != std::string::npos;
}

// A whole report has one second in syslog, and people paste reports in any order. So which side of
// "Call Trace" the frames are on counts first, then which side of a header, and time stamps last.
bool RunsBackward(const std::vector<Message>& messages) {
  std::map<std::string_view, std::pair<const Message*, const Message*>> last_two;
  int traces = 0;
  int headers = 0;
  int stamps = 0;
  for (const Message& message : messages) {
    auto& [earlier, last] = last_two[message.host()];
    if (last != nullptr) {
      const double gap = Gap(last->When(), message.When()).value_or(0);
      stamps += gap < 0 ? 1 : gap > 0 ? -1 : 0;
      if (std::abs(gap) < 1) {
        headers += IsInATrace(last) && IsAHeader(&message) ? 1 : 0;
        headers -= IsAHeader(last) && IsInATrace(&message) ? 1 : 0;
      }
      if (last->text == "Call Trace:" || last->text == "Call trace:") {
        // The line above a forward trace may be the RIP's.
        const bool above = IsInATrace(earlier) && earlier->text.find("IP") == std::string::npos;
        traces += (above ? 1 : 0) - (IsInATrace(&message) ? 1 : 0);
      }
    }
    earlier = std::exchange(last, &message);
  }
  return (traces != 0 ? traces : headers != 0 ? headers : stamps) > 0;
}

}  // namespace

void Chronology::Hold(const Message& message) {
  if (bytes_ > kBlock &&
      (bytes_ > 2 * kBlock || Gap(message.When(), held_.back().When()).value_or(0) >= 1)) {
    long_ = true;
    Finish();
    Take(message);
    return;
  }
  held_.push_back(message);
  bytes_ += sizeof message + message.prefix.size() + message.text.size();
}

void Chronology::Finish() {
  if (!backward_.has_value()) {
    backward_ = RunsBackward(held_);
  }
  if (*backward_) {
    std::ranges::reverse(held_);
  }
  std::ranges::for_each(held_, std::ref(sink_));
  held_.clear();
  bytes_ = 0;
}

}  // namespace fraglab::doctor
