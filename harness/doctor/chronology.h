// Turns a log that has its newest line first, as `journalctl -r` prints it, the right way round.
#pragma once

#include "doctor/messages.h"

namespace fraglab::doctor {

// The log's start decides. One that is longer than kBlock is turned a block at a time, so its
// reports are whole, but an outage may be parted from its end.
class Chronology {
 public:
  static constexpr size_t kBlock = 2 << 20;

  explicit Chronology(MessageSink sink) : sink_(std::move(sink)) {}

  void Take(const Message& message) { backward_ == false ? sink_(message) : Hold(message); }
  void Finish();
  bool parted() const { return backward_ == true && long_; }

 private:
  void Hold(const Message& message);

  MessageSink sink_;
  std::optional<bool> backward_;
  std::vector<Message> held_;
  size_t bytes_ = 0;
  bool long_ = false;
};

}  // namespace fraglab::doctor
