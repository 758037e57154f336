#include "evidence/guest_state.h"

#include <algorithm>

#include "evidence/counters.h"
#include "util/regex.h"
#include "util/text.h"

namespace fraglab {
namespace {

// The columns are get_tcp4_sock()'s, and times are in hundredths of a second.
TcpState BusiestConnection(const std::string& table) {
  static const RE2 row(R"(\d+: \S+ \S+ \w\w (\w+):\w+ (\w\w):(\w+) (\w+) )");
  constexpr int kProbeTimer = 4;
  TcpState busiest;
  re2::StringPiece rest = PieceOf(table);
  uint64_t queued = 0;
  int timer = 0;
  uint64_t due = 0;
  for (uint64_t tries = 0; RE2::FindAndConsume(&rest, row, RE2::Hex(&queued), RE2::Hex(&timer),
                                               RE2::Hex(&due), RE2::Hex(&tries));) {
    if (queued > busiest.unacknowledged) {
      busiest = {queued, timer == kProbeTimer, tries, static_cast<double>(due) / 100};
    }
  }
  return busiest;
}

std::string FirstBlocked(const std::string& stacks) {
  static const RE2 task(R"(^\d+ \((.*)\)\n\[<\w+>\] (\w+))", RE2::Latin1);
  std::string name;
  std::string function;
  return PartialMatch(stacks, task, &name, &function) ? name + " in " + function + "()" : "";
}

}  // namespace

bool GuestState::HasBlock(int order) const {
  return order < std::ssize(free_blocks) &&
         std::any_of(free_blocks.begin() + order, free_blocks.end(),
                     [](uint64_t count) { return count > 0; });
}

GuestState ParseGuestState(std::map<std::string, std::string> sections) {
  GuestState state{.free_blocks = ParseBuddyinfo(sections["free blocks"]),
                   .tcp = BusiestConnection(sections["TCP"]),
                   .broken_qp = PartialMatch(sections["queue pairs"], "state (ERR|SQE)"),
                   .blocked = FirstBlocked(sections["blocked tasks"])};
  for (const std::string kind : {"Dirty", "Writeback"}) {
    uint64_t kilobytes = 0;
    PartialMatch(sections["memory"], kind + R"(: +(\d+))", &kilobytes);
    state.unwritten += kilobytes << 10;
  }
  const std::string& tasks = sections["RPC tasks"];
  uint64_t more = 0;
  PartialMatch(tasks, R"(and (\d+) more lines)", &more);
  state.rpcs = Lines(tasks).size() + more - (more > 0 ? 1 : 0);
  PartialMatch(sections["links"], R"((?s).*/(\w+)/carrier: 0)", &state.dead_link);
  return state;
}

}  // namespace fraglab
