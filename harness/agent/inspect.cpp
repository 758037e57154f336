#include "agent/inspect.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <glob.h>

#include "agent/netlink.h"
#include "util/files.h"
#include "util/regex.h"
#include "util/text.h"

namespace fraglab {
namespace {

constexpr size_t kLongestSection = 8 << 10;

std::vector<std::string> Glob(const char* pattern) {
  glob_t found = {};
  ::glob(pattern, GLOB_BRACE, nullptr, &found);
  std::vector<std::string> paths(found.gl_pathv, found.gl_pathv + found.gl_pathc);
  ::globfree(&found);
  return paths;
}

// Tasks and transports come and go.
std::string ContentOrNothing(const fs::path& path) {
  try {
    return ReadFile(path);
  } catch (const Error&) {
    return "";
  }
}

std::string Joined(const char* pattern) {
  std::string text;
  for (const std::string& path : Glob(pattern)) {
    text += ContentOrNothing(path);
  }
  return text;
}

// As `grep -H .` gives them, but for counters that are 0.
std::string Attributes(const char* pattern) {
  std::string text;
  for (const std::string& path : Glob(pattern)) {
    const std::string value = ContentOrNothing(path);
    if (value != "0\n" || path.ends_with("carrier")) {
      text += fmt::format("{}: {}\n", path, fmt::join(Words(value), " "));
    }
  }
  return text;
}

std::string LinesMatching(const char* path, const RE2& pattern) {
  const std::string content = ContentOrNothing(path);
  std::string text;
  for (const std::string_view line : Lines(content)) {
    text += PartialMatch(line, pattern) ? std::string(line) + "\n" : "";
  }
  return text;
}

std::string BlockedTasks() {
  std::string text;
  for (const fs::path stat : Glob("/proc/[0-9]*/task/*/stat")) {
    const std::string line = ContentOrNothing(stat);
    if (const size_t end = line.rfind(") "); end != std::string::npos && line[end + 2] == 'D') {
      text += line.substr(0, end + 1) + "\n" + ContentOrNothing(stat.parent_path() / "stack");
    }
  }
  return text;
}

}  // namespace

nlohmann::json Inspect(const Job& /*job*/) {
  std::map<std::string, std::string> state = {
      {"free blocks", Joined("/proc/buddyinfo")},
      {"memory", LinesMatching("/proc/meminfo", "^(MemFree|Dirty|Writeback|Cached):")},
      {"TCP", LinesMatching("/proc/net/tcp", ":0801 |local_address") +
                  LinesMatching("/proc/net/tcp6", ":0801 ")},
      {"sockets", Joined("/proc/net/sockstat{,6}")},
      {"RPC tasks", Joined("/sys/kernel/debug/sunrpc/rpc_clnt/*/tasks")},
      {"RPC transports", Attributes("/sys/kernel/sunrpc/xprt-switches/*/xprt-*/xprt_{info,state}")},
      {"links", Attributes("/sys/class/net/{ib,eth}0/{carrier,statistics/?x_{dropped,errors},"
                           "queues/tx-0/{tx_timeout,byte_queue_limits/inflight}}")},
      {"adapter", Attributes("/sys/class/infiniband/*/ports/1/{state,hw_counters/*_err}")},
      {"qdiscs", Qdiscs()},
      {"queue pairs", QueuePairs()},
      {"blocked tasks", BlockedTasks()},
  };
  for (auto& [heading, text] : state) {
    if (text.size() > kLongestSection) {
      const size_t end = text.rfind('\n', kLongestSection) + 1;
      text = fmt::format("{}... and {} more lines\n", text.substr(0, end),
                         Lines(std::string_view(text).substr(end)).size());
    }
  }
  return state;
}

}  // namespace fraglab
