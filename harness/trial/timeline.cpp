#include "trial/timeline.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>
#include <utility>

#include "evidence/counters.h"
#include "trial/link.h"

namespace fraglab {

double ClockOffset(Rig& rig, Guest& guest) {
  const Seconds before = rig.Elapsed();
  const double time = guest.Call({{"op", "clock"}}).at("time");
  return (before + rig.Elapsed()).count() / 2 - time;
}

TimelineRecorder::TimelineRecorder(Rig& rig, const Scenario& scenario)
    : guest_(rig.guest(scenario.pressure.guest)),
      ipv6_(scenario.link.ip == 6),
      offset_(ClockOffset(rig, guest_)) {
  const std::string statistics = TrafficFolder(scenario);
  samples_ = guest_.Begin({{"op", "sample"},
                           {"paths",
                            {"/proc/buddyinfo", ipv6_ ? "/proc/net/snmp6" : "/proc/net/netstat",
                             statistics + "rx_bytes", statistics + "tx_bytes"}}});
}

std::vector<Sample> TimelineRecorder::Finish() {
  guest_.Call({{"op", "stop-sampling"}});
  const nlohmann::json reply = guest_.Finish(samples_);
  std::vector<Sample> timeline;
  Sample totals;
  for (const nlohmann::json& sample : reply.at("samples")) {
    const std::vector<std::string> texts = sample.at("texts");
    const uint64_t fallbacks = ipv6_ ? ParseKeyValues(texts[1])["Ip6OutAllocFallbacks"]
                                     : ParseSnmp(texts[1])["IpExtOutAllocFallbacks"];
    const uint64_t bytes = std::stoull(texts[2]) + std::stoull(texts[3]);
    const Sample before = std::exchange(totals, {.fallbacks = fallbacks, .bytes = bytes});
    timeline.push_back({.time = std::round(1e3 * (sample.at("time").get<double>() + offset_)) / 1e3,
                        .free_blocks = ParseBuddyinfo(texts[0]),
                        .fallbacks = timeline.empty() ? 0 : fallbacks - before.fallbacks,
                        .bytes = timeline.empty() ? 0 : bytes - before.bytes});
  }
  return timeline;
}

void AddEvents(const Trace& trace, std::vector<Sample>& timeline) {
  const auto count = [&](double time, uint64_t Sample::*field) {
    if (const auto sample = std::ranges::lower_bound(timeline, time, {}, &Sample::time);
        sample != timeline.end()) {
      ++(*sample.*field);
    }
  };
  for (const FailedAllocation& allocation : trace.failed_allocations) {
    if (SendPathCaller(allocation)) {
      count(allocation.time, &Sample::failed_allocations);
    }
  }
  for (const FailedRpc& rpc : trace.failed_rpcs) {
    count(rpc.time, &Sample::rpc_errors);
  }
}

}  // namespace fraglab
