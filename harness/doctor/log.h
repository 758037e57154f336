// What a kernel or system log says about allocations, NFS and the link.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "doctor/boot_order.h"
#include "doctor/excerpt.h"
#include "doctor/lines.h"
#include "doctor/stack.h"

namespace fraglab::doctor {

struct AllocationFailure {
  std::optional<int> order;  // unknown for a trace without its header
  std::string comm;          // under an interrupt, a bystander
  std::string flags;         // their names, or else the mode in hex
  Path path = Path::kUnknown;
  std::string caller;
  bool in_interrupt = false;

  auto operator<=>(const AllocationFailure&) const = default;
};

// The first of its kind, and how many there were.
struct Sighting {
  uint64_t count = 0;
  std::string first;
};

struct LogFacts {
  static constexpr size_t kMostListed = 10000;

  std::vector<AllocationFailure> failures;  // the first kMostListed
  std::array<Sighting, 4> by_path;          // of all
  Sighting nfs_timeouts;
  Sighting join_failures;
  Sighting small_underlay;
  Sighting rnr_exceeded;
  std::optional<EarlyMount> early_mount;
  Excerpt excerpt;
};

// Adds one log to `facts`, in constant memory.
class LogReader {
 public:
  explicit LogReader(LogFacts& facts);

  void Feed(std::string_view bytes) { messages_.Feed(bytes); }
  // Returns whether it was a log at all.
  bool Finish();

 private:
  void Take(const Message& message);
  bool TakeHeader(const Message& message, const std::string& squeezed);
  void TakeEvent(const Message& message, const std::string& squeezed);
  void TakeTraceLine(const Message& message, bool is_header);
  void EndTrace();

  LogFacts& facts_;
  MessageReader messages_;
  bool recognised_ = false;

  // The report that is being read.
  std::optional<AllocationFailure> header_;
  bool foreign_ = false;  // it is of something else, such as a hung task
  std::string comm_;
  Stack stack_;
  int quiet_ = 0;  // lines since the last one of it

  BootOrder boot_;
};

}  // namespace fraglab::doctor
