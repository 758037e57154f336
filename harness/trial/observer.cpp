#include "trial/observer.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <cerrno>

#include "bringup/link.h"
#include "evidence/counters.h"
#include "util/regex.h"

namespace fraglab {
namespace {

const std::string kTracing = "/sys/kernel/tracing/";
// Failed skb allocations are __GFP_NOWARN, so only the tracepoint shows them.
const std::string kFailedAllocation = R"(pfn == 0xffffffffffffffff && comm != "memfrag")";

// What to add to the time of a guest's trace or sample to have the trial's.
double ClockOffset(const Clock& clock, Guest& guest) {
  const Seconds before = clock.Now();
  const double time = guest.Call({{"op", "clock"}}).at("time");
  return (before + clock.Now()).count() / 2 - time;
}

}  // namespace

Observer::Observer(const TrialContext& trial, const Topology::Member& member)
    : trial_(trial), role_(member.role), guest_(*member.guest), before_(ReadCounters()) {
  const double offset = ClockOffset(trial.guests.clock(), guest_);
  StartTracing(offset);
  if (&guest_ == &trial.guests[trial.scenario.pressure.guest]) {
    StartSampling(offset);
  }
}

void Observer::StartTracing(double offset) {
  const auto enable = [&](const std::string& event, const std::string& filter) {
    guest_.Write(kTracing + "events/" + event + "/filter", filter);
    guest_.Write(kTracing + "events/" + event + "/enable", "1");
  };
  guest_.Write(kTracing + "trace_clock", "mono");
  guest_.Write(kTracing + "events/kmem/mm_page_alloc/trigger",
               "stacktrace if " + kFailedAllocation);
  enable("kmem/mm_page_alloc", kFailedAllocation);
  if (role_ == Role::kClient) {
    enable("sunrpc/xprt_transmit", fmt::format("status == {}", -ENOBUFS));
    enable("sunrpc/rpc_call_rpcerror", "rpc_status < 0");
    // For when an RPC began. None times out in less than a tenth of a second.
    enable("sunrpc/rpc_stats_latency", "execute >= 100000");
    enable("sunrpc/rpc_task_call_done", "status < 0");
    enable("nfs/nfs_writeback_done", "error < 0");
  }
  jobs_.push_back(
      guest_.Begin({{"op", "follow"}, {"path", kTracing + "trace_pipe"}},
                   [&log = trial_.log, name = guest_.name(), offset](const nlohmann::json& part) {
                     log.Add(name, event::Traced{part.at("text"), offset});
                   }));
}

void Observer::StartSampling(double offset) {
  const bool ipv6 = trial_.scenario.link.ip == 6;
  const std::string statistics = TrafficFolder(trial_.scenario);
  const auto add = [&log = trial_.log, name = guest_.name(), offset,
                    ipv6](const nlohmann::json& sample) {
    const std::vector<std::string> texts = sample.at("texts");
    const uint64_t fallbacks = ipv6 ? ParseKeyValues(texts[1])["Ip6OutAllocFallbacks"]
                                    : ParseSnmp(texts[1])["IpExtOutAllocFallbacks"];
    log.Add(name, event::Sampled{
                      {.time = std::round(1e3 * (sample.at("time").get<double>() + offset)) / 1e3,
                       .free_blocks = ParseBuddyinfo(texts[0]),
                       .fallbacks = fallbacks,
                       .bytes = std::stoull(texts[2]) + std::stoull(texts[3])}});
  };
  jobs_.push_back(guest_.Begin({{"op", "sample"},
                                {"paths",
                                 {"/proc/buddyinfo", ipv6 ? "/proc/net/snmp6" : "/proc/net/netstat",
                                  statistics + "rx_bytes", statistics + "tx_bytes"}}},
                               add));
}

std::map<std::string, int64_t> Observer::ReadCounters() {
  auto counters = ParseSnmp(guest_.Read("/proc/net/snmp"));
  counters.merge(ParseSnmp(guest_.Read("/proc/net/netstat")));
  counters.merge(ParseKeyValues(guest_.Read("/proc/net/snmp6")));
  counters.merge(ReadLinkCounters(guest_, trial_.scenario.link));
  PartialMatch(guest_.Read(role_ == Role::kServer ? "/proc/net/rpc/nfsd" : "/proc/net/rpc/nfs"),
               R"((?m)^rpc (\d+))", &counters["rpc_calls"]);
  return counters;
}

void Observer::Finish() {
  guest_.Write(kTracing + "tracing_on", "0");
  for (Pending& job : jobs_) {
    guest_.Cancel(job);
    guest_.Finish(job);
  }
  event::Counted counted;
  for (const auto& [name, value] : ReadCounters()) {
    if (value != before_[name]) {
      counted.growth[name] = value - before_[name];
    }
  }
  trial_.log.Add(guest_.name(), counted);
}

}  // namespace fraglab
