// The lines of a log that gave its facts. Read as a log, they give the same facts again.
#pragma once

#include <array>
#include <string>

#include "doctor/lines.h"

namespace fraglab::doctor {

class Excerpt {
 public:
  // A storm of one kind must not push out another. The first four are those of Path.
  static constexpr size_t kEvents = 4;
  static constexpr size_t kMostBytesOfAKind = 2 << 20;

  void AddEvent(const Message& message) { Keep(kEvents, LineOf(message)); }
  // A report's lines are held back until it is known whether it is one of an allocation.
  void AddToReport(const Message& message);
  void KeepReport(size_t kind);
  void DropReport() { report_.clear(); }

  const std::string& text() const { return text_; }
  bool whole() const { return whole_; }

 private:
  static std::string LineOf(const Message& message);
  void Keep(size_t kind, const std::string& lines);

  std::string text_;
  std::string report_;
  std::array<size_t, kEvents + 1> bytes_ = {};
  bool whole_ = true;
};

}  // namespace fraglab::doctor
