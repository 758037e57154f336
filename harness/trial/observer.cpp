#include "trial/observer.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <cerrno>

#include "evidence/counters.h"
#include "trial/causes.h"
#include "trial/link.h"
#include "trial/timeline.h"

namespace fraglab {
namespace {

const std::string kTracing = "/sys/kernel/tracing/";
// Failed skb allocations are __GFP_NOWARN, so only the tracepoint shows them.
const std::string kFailed = R"(pfn == 0xffffffffffffffff && comm != "memfrag")";

}  // namespace

Observer::Observer(Rig& rig, Guest& guest, const LinkSpec& link)
    : guest_(guest), link_(link), offset_(ClockOffset(rig, guest)), before_(ReadCounters()) {
  const auto enable = [&](const std::string& event, const std::string& filter) {
    guest.Write(kTracing + "events/" + event + "/filter", filter);
    guest.Write(kTracing + "events/" + event + "/enable", "1");
  };
  guest.Write(kTracing + "trace_clock", "mono");
  guest.Write(kTracing + "events/kmem/mm_page_alloc/trigger", "stacktrace if " + kFailed);
  enable("kmem/mm_page_alloc", kFailed);
  if (&guest == &rig.client()) {
    enable("sunrpc/xprt_transmit", fmt::format("status == {}", -ENOBUFS));
    enable("sunrpc/rpc_call_rpcerror", "rpc_status < 0");
    // For when an RPC began. None times out in less than a tenth of a second.
    enable("sunrpc/rpc_stats_latency", "execute >= 100000");
    enable("sunrpc/rpc_task_call_done", "status < 0");
    enable("nfs/nfs_writeback_done", "error < 0");
  }
}

std::map<std::string, int64_t> Observer::ReadCounters() {
  auto counters = ParseSnmp(guest_.Read("/proc/net/snmp"));
  counters.merge(ParseSnmp(guest_.Read("/proc/net/netstat")));
  counters.merge(ParseKeyValues(guest_.Read("/proc/net/snmp6")));
  counters.merge(ReadLinkCounters(guest_, link_));
  RE2::PartialMatch(
      guest_.Read(guest_.name() == "server" ? "/proc/net/rpc/nfsd" : "/proc/net/rpc/nfs"),
      R"((?m)^rpc (\d+))", &counters["rpc_calls"]);
  return counters;
}

void Observer::Collect(Trial& trial) {
  guest_.Write(kTracing + "tracing_on", "0");
  const Trace trace = ParseTrace(guest_.Read(kTracing + "trace"), offset_);
  AddFailures(trace, trial);
  AddEvents(trace, trial.timeline);
  std::ranges::copy(FailedWrites(trace), std::back_inserter(trial.failed_writes));
  auto counters = ReadCounters();
  counters["rpc_enobufs"] = std::ssize(trace.refused_sends);
  for (const auto& [name, value] : counters) {
    if (value != before_[name]) {
      trial.counters[guest_.name() + "." + name] = value - before_[name];
    }
  }
}

}  // namespace fraglab
