// The lines of a log that gave its facts. Read as a log, they give the same facts again.
#pragma once

#include <array>
#include <cstdint>
#include <string>

#include "doctor/lines.h"

namespace fraglab::doctor {

class Excerpt {
 public:
  // A storm of one kind must not push out another. Reports' kinds are those of Path.
  enum Event : uint8_t { kTimeout = 4, kJoin, kUnderlay, kRnr, kBoot, kKinds };
  static constexpr size_t kMostBytesOfAKind = 2 << 20;

  void AddEvent(Event kind, const Message& message);
  // A report's lines are held back until it is known whether it is one of an allocation.
  void AddToReport(const Message& message);
  void KeepReport(size_t kind);
  void DropReport() { report_.clear(); }

  const std::string& text() const { return text_; }
  bool whole() const { return whole_; }

 private:
  void Keep(size_t kind, const std::string& lines);

  std::string text_;
  std::string report_;
  std::array<size_t, kKinds> bytes_ = {};
  bool whole_ = true;
};

}  // namespace fraglab::doctor
