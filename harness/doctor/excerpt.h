// The lines of a log that gave its facts. Read as a log, they give the same facts again.
#pragma once

#include <map>
#include <string>

#include "doctor/messages.h"

namespace fraglab::doctor {

class Excerpt {
 public:
  static constexpr size_t kMostBytesOfAKind = 2 << 20;

  // Adds the message's first `size` letters as a line. `phrase` gives the words that counted.
  static void AddEvent(const Message& message, size_t size,
                       const std::function<std::string()>& phrase, std::string& lines);
  static void AddToReport(const Message& message, std::string& lines);
  // For the message that was added last.
  static void AddRepeats(const Message& message, uint64_t times, std::string& lines);

  // A storm of one kind must not push out another.
  void Keep(const std::string& kind, const std::string& lines);
  const std::string& text() const { return text_; }
  bool whole() const { return whole_; }

 private:
  std::string text_;
  std::map<std::string, size_t> bytes_;
  bool whole_ = true;
};

}  // namespace fraglab::doctor
