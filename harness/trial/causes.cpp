#include "trial/causes.h"

#include <algorithm>

#include "integrity/writer.h"

namespace fraglab {
namespace {

// The client has one transport, so a refused send holds up every RPC that is waiting.
void AddRefusals(const Trace& trace, const FailedRpc& rpc, FailedWrite& write) {
  for (auto send =
           std::ranges::lower_bound(trace.refused_sends, rpc.started, {}, &RefusedSend::time);
       send != trace.refused_sends.end() && send->time <= rpc.time; ++send) {
    if (!send->allocation) {
      continue;
    }
    const FailedAllocation& allocation = trace.failed_allocations[*send->allocation];
    const std::optional<std::string> caller = DataPathCaller(allocation);
    if (!caller) {
      continue;
    }
    const bool own = send->task == rpc.task;
    if (write.refused == 0 && (own || write.refused_others == 0)) {
      write.refused_at = allocation.time;
      write.order = allocation.order;
      write.gfp = allocation.gfp;
      write.caller = *caller;
    }
    ++(own ? write.refused : write.refused_others);
  }
}

}  // namespace

void AddFailures(const Trace& trace, Trial& trial) {
  trial.trace_events_dropped += trace.dropped;
  std::vector<FailureSite>& sites = trial.failure_sites;
  for (const FailedAllocation& failure : trace.failed_allocations) {
    const std::optional<std::string> caller = DataPathCaller(failure);
    if (!caller) {
      continue;
    }
    auto site = std::ranges::find_if(sites, [&](const FailureSite& known) {
      return known.order == failure.order && known.gfp == failure.gfp &&
             known.stack == failure.stack;
    });
    if (site == sites.end()) {
      site = sites.insert(site, {failure.order, failure.gfp, *caller, failure.stack});
    }
    ++site->count;
    ++trial.allocation_failures;
  }
  std::ranges::stable_sort(sites, std::greater(), &FailureSite::count);
}

std::vector<FailedWrite> FailedWrites(const Trace& trace) {
  std::vector<FailedWrite> writes;
  for (const FailedRpc& rpc : trace.failed_rpcs) {
    if (rpc.write_status < 0) {
      writes.push_back({.offset = rpc.offset,
                        .length = rpc.length,
                        .time = rpc.time,
                        .error = ResultName(-rpc.write_status),
                        .rpc_error = rpc.rpc_status < 0 ? ResultName(-rpc.rpc_status) : "",
                        .sent = rpc.sent});
      AddRefusals(trace, rpc, writes.back());
    }
  }
  std::ranges::stable_sort(writes, {}, &FailedWrite::offset);
  uint64_t covered = 0;
  for (FailedWrite& write : writes) {
    const uint64_t end = std::max(covered, write.offset + write.length);
    write.offset = std::max(write.offset, covered);
    write.length = end - write.offset;
    covered = end;
  }
  std::erase_if(writes, [](const FailedWrite& write) { return write.length == 0; });
  return writes;
}

}  // namespace fraglab
