// What would happen to NFS on this host if no block of order 4 or more could be had, and what else
// if none above a page could. No scenario checks this for a server without scatter-gather, or for
// TCP under a full page cache.
#pragma once

#include "doctor/host.h"

namespace fraglab::doctor {

// One of the failures that docs/series.md names, which a link or a mount can meet.
struct Risk {
  std::string failure;  // its letter
  std::string effect;
  int order = 0;        // the least whose want brings it about
  std::string patches;  // of the fix series that remove it, if any do
  std::string setting;  // that removes it, if one does
  bool fixed = false;   // by this kernel

  auto operator<=>(const Risk&) const = default;
};

// What the manual calls the failure with that letter, such as "UDP write loss".
std::string FailureName(const std::string& letter);

struct Exposure {
  std::string role;  // client or server
  std::string transport;
  std::string link;
  const Share* mount = nullptr;  // of a client
  int mtu = 0;                   // of the path
  std::string failure;           // A, B or C; empty if none applies to such a link
  int order = 0;                 // that a send needs
  std::string result = "safe";   // or holes, or stall
  // The same for memory that is only full of page cache. An allocation that may sleep reclaims it.
  std::string result_if_cache_full = "safe";
  int safe_mtu = 0;      // the largest, if a failure applies
  bool fixed = false;    // the kernel has the series, and it covers this failure
  bool assumed = false;  // the link's features, or which link it is, are the worst case
  std::optional<uint64_t> free_blocks;
  std::vector<Risk> risks;  // `failure` first, if its order is costly; then those of small orders
};

// One for each mount, and for each transport that nfsd serves on each link. It points into `host`.
std::vector<Exposure> Exposures(const Host& host);

std::vector<Zone> SkbZones(const Host& host);
// Those of the order in all such zones, with larger ones split.
uint64_t FreeBlocks(const Host& host, int order);
// Whether it is up and carries more than a block of kCostlyOrder holds.
bool HasLargeMtu(const Host& host, const NetLink& link);

}  // namespace fraglab::doctor
