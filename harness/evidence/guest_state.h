// What the agent's `inspect` captured of a guest that may be stuck.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace fraglab {

// Of the NFS connection that has the most to send.
struct TcpState {
  uint64_t unacknowledged = 0;  // bytes, sent or not
  bool window_closed = false;   // the probe timer runs
  uint64_t retransmissions = 0;
  double next_try = 0;  // in seconds
};

struct GuestState {
  std::vector<uint64_t> free_blocks;  // by order
  uint64_t unwritten = 0;             // bytes that are dirty or under writeback
  TcpState tcp;
  uint64_t rpcs = 0;       // that wait
  std::string dead_link;   // one that has no carrier
  bool broken_qp = false;  // a queue pair is in error
  std::string blocked;     // a task and where it waits, such as "nfsd in ext4_sync_file()"

  bool HasBlock(int order) const;
};

GuestState ParseGuestState(std::map<std::string, std::string> sections);

}  // namespace fraglab
