// Failed allocations and failed RPCs, from the text of tracefs's `trace_pipe`.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace fraglab {

struct FailedAllocation {
  double time = 0;  // seconds on the trace clock
  std::string comm;
  int order = 0;
  std::string gfp;
  std::vector<std::string> stack;  // function names, innermost first; empty if it was lost
};

// A send that the socket refused with ENOBUFS.
struct RefusedSend {
  double time = 0;
  std::string task;
  // The last of failed_allocations by the same thread, since the send that it had refused before.
  std::optional<size_t> allocation;
};

struct FailedRpc {
  double time = 0;
  std::string task;    // its number comes round again after 65536 others
  double started = 0;  // the same as `time` if that is not known
  int rpc_status = 0;  // a negative errno, if the client gave up
  bool sent = false;
  // If it was a WRITE.
  int write_status = 0;
  uint64_t offset = 0;
  uint64_t length = 0;
};

struct Trace {
  std::vector<FailedAllocation> failed_allocations;
  std::vector<RefusedSend> refused_sends;
  std::vector<FailedRpc> failed_rpcs;
  uint64_t dropped = 0;  // entries that the ring buffer lost, at least
};

// Reads kmem:mm_page_alloc events, the stack that a stacktrace trigger records for each, and
// the sunrpc and nfs events that trial/observer.cpp enables. Other events, and those that report a
// success, are passed over. `offset` is added to every time.
Trace ParseTrace(std::string_view text, double offset = 0);

// The network function that could not send or receive for want of this allocation. It is nullopt
// for the fragmenter's own, for attempts that fall back to smaller pages by design, and for
// anything off the data path. One buffer may fail twice, because kmalloc_reserve() tries again.
std::optional<std::string> DataPathCaller(const FailedAllocation& allocation);
// Of such a function.
bool IsReceiver(std::string_view function);

}  // namespace fraglab
