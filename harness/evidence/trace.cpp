#include "evidence/trace.h"

#include <algorithm>
#include <map>
#include <utility>

#include "util/regex.h"
#include "util/text.h"

namespace fraglab {
namespace {

struct Entry {
  std::string comm;
  int pid = 0;
  int cpu = 0;
  double time = 0;
  std::string body;
};

std::optional<Entry> ParseEntry(std::string_view line) {
  // comm-pid (tgid) [cpu] flags time: body. A comm may hold dashes and spaces.
  static const RE2 pattern(
      R"( *(.*?)-(\d+) +(?:\([ \d-]+\) )?\[(\d+)\] (?:\S+ )? *(\d+(?:\.\d+)?): (.*))", RE2::Latin1);
  Entry entry;
  if (!FullMatch(line, pattern, &entry.comm, &entry.pid, &entry.cpu, &entry.time, &entry.body)) {
    return std::nullopt;
  }
  return entry;
}

class TraceParser {
 public:
  explicit TraceParser(double offset) : offset_(offset) {}

  void Feed(std::string_view line) {
    if (line.starts_with(" => ")) {
      AddFrame(Trim(line.substr(4)));
    } else if (!Trim(line).empty()) {
      stack_owner_.reset();
      if (std::optional<Entry> entry = ParseEntry(line)) {
        entry->time += offset_;
        AddEntry(*entry);
      } else {
        CountLosses(line);
      }
    }
  }

  Trace Finish() { return std::move(trace_); }

 private:
  // An index into failed_allocations, or nullopt for an allocation that succeeded.
  using Owner = std::optional<size_t>;

  void AddFrame(std::string_view symbol) {
    if (stack_owner_) {
      trace_.failed_allocations[*stack_owner_].stack.emplace_back(
          symbol.substr(0, symbol.find_first_of("+ ")));
    }
  }

  void AddEntry(const Entry& entry) {
    static const RE2 allocation(
        R"(mm_page_alloc: page=\S+ pfn=(\w+) order=(\d+) migratetype=\S+ gfp_flags=(\S*))");
    std::vector<Owner>& waiting = waiting_[entry.cpu][entry.pid];
    FailedAllocation failed{.time = entry.time, .comm = entry.comm};
    uint64_t pfn = 0;
    if (FullMatch(entry.body, allocation, RE2::CRadix(&pfn), &failed.order, &failed.gfp)) {
      // The event records a failure as pfn -1, but prints it as 0.
      waiting.push_back(pfn == 0 ? Owner(trace_.failed_allocations.size()) : std::nullopt);
      if (pfn == 0) {
        last_failure_[entry.pid] = trace_.failed_allocations.size();
        trace_.failed_allocations.push_back(std::move(failed));
      }
    } else if (entry.body == "<stack trace>" && !waiting.empty()) {
      stack_owner_ = waiting.back();
      waiting.pop_back();
    } else {
      AddRpcEntry(entry);
    }
  }

  // rpc_exit_task() records the latency, then call_done, and then calls NFS, all in one thread.
  void AddRpcEntry(const Entry& entry) {
    static const RE2 refused(R"(xprt_transmit: task:(\S+) .* status=-105)");
    static const RE2 gave_up(R"(rpc_call_rpcerror: task:(\S+) tk_status=\S+ rpc_status=(-\d+))");
    static const RE2 latency(R"(rpc_stats_latency: task:(\S+) .* execute=(\d+).*)");
    static const RE2 done(R"(rpc_task_call_done: task:(\S+) flags=(\S*) .*status=-\d+ .*)");
    static const RE2 write(R"(nfs_writeback_done: error=(-\d+) .* offset=(\d+) count=(\d+) .*)");
    std::string task;
    std::string flags;
    int64_t number = 0;
    if (FullMatch(entry.body, refused, &task)) {
      trace_.refused_sends.push_back(
          {entry.time, task, std::exchange(last_failure_[entry.pid], {})});
    } else if (FullMatch(entry.body, gave_up, &task, &number)) {
      rpc_status_[task] = static_cast<int>(number);
    } else if (FullMatch(entry.body, latency, &task, &number)) {
      last_latency_[entry.pid] = {task, entry.time - static_cast<double>(number) / 1e6};
    } else if (FullMatch(entry.body, done, &task, &flags)) {
      const auto [timed, started] = std::exchange(last_latency_[entry.pid], {});
      last_rpc_[entry.pid] = trace_.failed_rpcs.size();
      trace_.failed_rpcs.push_back({.time = entry.time,
                                    .task = task,
                                    .started = timed == task ? started : entry.time,
                                    .rpc_status = std::exchange(rpc_status_[task], 0),
                                    .sent = flags.find("SENT") != std::string::npos});
    } else if (entry.body.starts_with("nfs_writeback_done")) {
      if (const Owner index = std::exchange(last_rpc_[entry.pid], {})) {
        FailedRpc& rpc = trace_.failed_rpcs[*index];
        FullMatch(entry.body, write, &rpc.write_status, &rpc.offset, &rpc.length);
      }
    }
  }

  void CountLosses(std::string_view line) {
    static const RE2 header(R"(^# entries-in-buffer/entries-written: (\d+)/(\d+))");
    static const RE2 lost(R"(CPU:(\d+) \[LOST (?:(\d+) )?EVENTS\])");
    uint64_t kept = 0;
    uint64_t written = 0;
    int cpu = 0;
    std::string count;
    if (PartialMatch(line, header, &kept, &written)) {
      trace_.dropped += written - std::min(kept, written);
    } else if (FullMatch(line, lost, &cpu, &count)) {
      trace_.dropped += count.empty() ? 1 : std::strtoull(count.c_str(), nullptr, 10);
      waiting_.erase(cpu);  // the next stack may belong to an event that was lost
      last_failure_.clear();
      last_rpc_.clear();
    }
  }

  double offset_;
  Trace trace_;
  // Events without a stack yet, by CPU and pid. An interrupt can record its own pair between an
  // event and its stack, so the newest is served first.
  std::map<int, std::map<int, std::vector<Owner>>> waiting_;
  Owner stack_owner_;
  // By pid.
  std::map<int, Owner> last_failure_;
  std::map<int, Owner> last_rpc_;
  std::map<int, std::pair<std::string, double>> last_latency_;
  std::map<std::string, int> rpc_status_;  // by task
};

}  // namespace

Trace ParseTrace(std::string_view text, double offset) {
  TraceParser parser(offset);
  for (const std::string_view line : Lines(text)) {
    parser.Feed(line);
  }
  return parser.Finish();
}

}  // namespace fraglab
