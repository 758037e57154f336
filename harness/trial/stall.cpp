#include "trial/stall.h"

#include <fmt/format.h>

#include "evidence/guest_state.h"
#include "util/text.h"

namespace fraglab {
namespace {

// The send that began a stall failed just before the last bytes arrived. The stall is dated from
// the poll that saw those bytes, which on a busy host can be up to `stall_seconds` later.
double EarliestCause(const Stall& stall, const Scenario& scenario) {
  return stall.began - scenario.workload.stall_seconds - 1;
}

struct Witness {
  std::string guest;
  GuestState state;
  double time = 0;
  std::vector<GuestState> earlier;                // in the same stall
  std::vector<const FailedAllocation*> failures;  // on the data path, during the stall
};

// Each gives a cause in a clause, or nothing.
using StallCause = std::string (*)(const Witness&, const Trial&);

std::string NoCarrier(const Witness& witness, const Trial& /*trial*/) {
  const std::string& link = witness.state.dead_link;
  return link.empty() ? "" : fmt::format("the {}'s {} has no carrier", witness.guest, link);
}

// An allocation that fails costs no packet where the kernel falls back to smaller buffers.
bool LostPackets(const Witness& witness, const Trial& trial) {
  return std::ranges::any_of(
      std::array{"tx_dropped", "rx_dropped", "IpOutDiscards", "Ip6OutDiscards", "rpc_enobufs"},
      [&](const char* counter) { return trial.Growth(witness.guest + "." + counter) > 0; });
}

std::string NoBlock(const Witness& witness, const Trial& trial) {
  if (witness.failures.empty()) {
    return "";
  }
  const FailedAllocation& last = *witness.failures.back();
  const std::string caller = DataPathCaller(last).value_or("");
  // An RPC that gets no buffer is put off, which no counter shows.
  if (caller != "rpc_malloc" && !LostPackets(witness, trial)) {
    return "";
  }
  std::string text =
      fmt::format("the {} cannot {}, as {} of order {} failed in {}()", witness.guest,
                  IsReceiver(caller) ? "receive" : "send",
                  Counted(witness.failures.size(), "allocation"), last.order, caller);
  if (witness.state.HasBlock(last.order)) {
    // TCP's backoff outlasts the shortage that began it.
    const auto lacks = [&](const GuestState& state) { return !state.HasBlock(last.order); };
    return text + (std::ranges::any_of(witness.earlier, lacks) ? " with no such block free" : "");
  }
  text += " with no such block free";
  if (const double after = witness.time - trial.pressure.to; trial.pressure.to > 0 && after > 0) {
    text += fmt::format(", even {:.0f} s after the pressure", after);
    if (witness.state.unwritten > 0) {
      text += fmt::format(
          ", while {} of dirty and writeback pages, which cannot move, wait for those very packets",
          FormatSize(witness.state.unwritten));
    }
  }
  return text;
}

std::string NoReassembly(const Witness& witness, const Trial& trial) {
  const int64_t lost = trial.Growth(witness.guest + ".IpReasmFails") +
                       trial.Growth(witness.guest + ".Ip6ReasmFails");
  return lost == 0
             ? ""
             : fmt::format("the {} failed {} times to reassemble a datagram", witness.guest, lost);
}

std::string BrokenQp(const Witness& witness, const Trial& /*trial*/) {
  return witness.state.broken_qp ? fmt::format("a queue pair of the {} is in error", witness.guest)
                                 : "";
}

// Each gives what follows from any cause.

std::string TcpWaits(const Witness& witness, const Trial& /*trial*/) {
  const TcpState& tcp = witness.state.tcp;
  if (tcp.window_closed) {
    return fmt::format("the {}'s TCP holds {} for a closed window", witness.guest,
                       FormatSize(tcp.unacknowledged));
  }
  return tcp.retransmissions == 0
             ? ""
             : fmt::format("the {}'s TCP holds {} and, after {}, waits {:.1f} s to send again",
                           witness.guest, FormatSize(tcp.unacknowledged),
                           Counted(tcp.retransmissions, "timeout"), tcp.next_try);
}

std::string RpcsWait(const Witness& witness, const Trial& /*trial*/) {
  const uint64_t rpcs = witness.state.rpcs;
  return rpcs == 0 ? "" : fmt::format("the {} has {} waiting", witness.guest, Counted(rpcs, "RPC"));
}

std::string TaskWaits(const Witness& witness, const Trial& /*trial*/) {
  const std::string& task = witness.state.blocked;
  return task.empty() ? "" : fmt::format("the {} has a blocked task, {}", witness.guest, task);
}

std::string FirstOf(std::initializer_list<StallCause> causes, const std::vector<Witness>& witnesses,
                    const Trial& trial) {
  for (const StallCause cause : causes) {
    for (const Witness& witness : witnesses) {
      if (std::string text = cause(witness, trial); !text.empty()) {
        return text;
      }
    }
  }
  return "";
}

std::string Explain(const std::vector<Witness>& witnesses, const Trial& trial) {
  const std::string cause = FirstOf({NoCarrier, NoBlock, NoReassembly, BrokenQp}, witnesses, trial);
  const std::string effect = FirstOf({TcpWaits, RpcsWait, TaskWaits}, witnesses, trial);
  if (cause.empty()) {
    return effect.empty() ? "the guests show no cause"
                          : effect + ", and no packet was dropped for want of memory just before";
  }
  return effect.empty() ? cause : cause + "; " + effect;
}

}  // namespace

void AddStall(const Scenario& scenario, const std::vector<Event>& events,
              const std::map<std::string, Trace>& traces, Trial& trial) {
  Stall stall;
  for (const auto& [event, idle] : EventsOf<event::Idle>(events)) {
    if (idle->ended - idle->began >= stall.ended - stall.began) {
      stall = {idle->began, idle->ended, idle->resumed};
    }
  }
  trial.pressure.longest_stall = stall.ended - stall.began;
  if (trial.pressure.longest_stall < scenario.workload.stall_seconds &&
      EventsOf<event::Hung>(events).empty()) {
    return;
  }

  // A capture belongs to the idle time that was told last before it.
  std::map<std::string, std::pair<double, const event::Captured*>> captures;
  std::map<std::string, std::vector<GuestState>> earlier;
  double idle_since = -1;
  for (const Event& event : events) {
    if (const auto* idle = std::get_if<event::Idle>(&event.what)) {
      idle_since = idle->began;
    } else if (const auto* captured = std::get_if<event::Captured>(&event.what);
               captured != nullptr && idle_since == stall.began) {
      if (captures.contains(event.guest)) {
        earlier[event.guest].push_back(ParseGuestState(captures[event.guest].second->state));
      }
      captures[event.guest] = {event.time, captured};
    }
  }
  std::vector<Witness> witnesses;
  for (const auto& [guest, capture] : captures) {
    Witness& witness = witnesses.emplace_back(
        Witness{guest, ParseGuestState(capture.second->state), capture.first, earlier[guest]});
    for (const auto& [heading, text] : capture.second->state) {
      if (!text.empty()) {
        stall.state[fmt::format("{}: {}", guest, heading)] = text;
      }
    }
    if (const auto trace = traces.find(guest); trace != traces.end()) {
      for (const FailedAllocation& failure : trace->second.failed_allocations) {
        if (failure.time >= EarliestCause(stall, scenario) && failure.time <= stall.ended &&
            DataPathCaller(failure)) {
          witness.failures.push_back(&failure);
        }
      }
    }
  }
  stall.reason = Explain(witnesses, trial);
  trial.stall = stall;
}

}  // namespace fraglab
