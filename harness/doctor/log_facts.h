// What a kernel or system log says about allocations, NFS and the link.
#pragma once

#include <cstdint>
#include <set>

#include "doctor/boot_order.h"
#include "doctor/excerpt.h"
#include "doctor/rules.h"
#include "doctor/stack.h"

namespace fraglab::doctor {

struct AllocationFailure {
  std::optional<int> order;  // unknown for a trace without its header
  std::string comm;          // under an interrupt, a bystander
  std::string flags;         // their names, or else the mode in hex
  Path path = Path::kUnknown;
  std::string caller;
  bool in_interrupt = false;
  std::string host;  // as the log names it
};

// The first of its kind, and how many there were.
struct Sighting {
  uint64_t count = 0;
  std::string first;
  Values values;
  std::set<std::string, std::less<>> hosts;
  // Of a trouble whose end is logged too.
  uint64_t ended = 0;
  uint64_t unended = 0;
  std::optional<double> longest;
};

struct LogFacts {
  static constexpr size_t kMostListed = 10000;
  // Of one rule. Any more are counted together, under an empty title.
  static constexpr ptrdiff_t kMostTitles = 16;
  static constexpr ptrdiff_t kMostShapes = 100;

  // `title` is the finding's, or an unknown line's shape.
  Sighting& Of(const Rule& rule, const std::string& title);
  uint64_t FailureCount() const;

  std::vector<AllocationFailure> failures;  // the first kMostListed
  std::map<const Rule*, std::map<std::string, Sighting>> sightings;
  std::set<std::string> hosts;
  std::string release;  // of the kernel that booted last
  std::optional<EarlyMount> early_mount;
  Excerpt excerpt;
};

// For logs that follow each other.
void AppendLog(const LogFacts& later, LogFacts& into);
// For logs that may tell of the same events, as dmesg and syslog do.
void OverlayLog(const LogFacts& other, LogFacts& into);

}  // namespace fraglab::doctor
