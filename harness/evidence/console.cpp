#include "evidence/console.h"

#include <algorithm>
#include <span>

#include "evidence/console_line.h"
#include "util/regex.h"
#include "util/text.h"

namespace fraglab {
namespace {

constexpr int kMaxReports = 16;
constexpr size_t kMaxText = 16 << 10;
constexpr size_t kMaxTitle = 256;
// WARN() prints its message between "cut here" and the line that names it.
constexpr size_t kMaxPreamble = 4;

using ConsoleLines = std::span<const std::string_view>;

// Its panic, under hung_task_panic, says no more than the report.
bool IsHungTask(std::string_view message) {
  static const RE2 title(R"(^(?:INFO: task .* blocked (?:in I/O wait )?for more than )"
                         R"(|Kernel panic - not syncing: hung_task: ))",
                         RE2::Latin1);
  return PartialMatch(message, title);
}

// The formats are those of 6.12 and 7.3, each beside the file that prints it.
bool IsTitle(std::string_view message) {
  static const RE2 title(
      // kernel/panic.c. A bare "WARNING:" is not enough: programs and boot-time advice print that.
      R"(^(?:Kernel panic - not syncing|WARNING: (?:CPU: \d+ PID: |\S+:\d+ at |.*at .*, CPU#\d+: ))"
      // lib/bug.c, lib/ubsan.c, mm/slub.c, and the many that say "BUG:"
      R"(|[Kk]ernel BUG at |UBSAN: |BUG \S+ \(.*\): |BUG: )"
      // arch/x86/kernel/dumpstack.c and traps.c. Older kernels have no "Oops:" before the cause.
      R"(|Oops: |[\w ,-]+: [0-9a-f]{4} \[#\d+\]|PANIC: )"
      // kernel/locking/lockdep.c
      R"(|WARNING: (?:possible .*(?:lock|irq)|inconsistent lock state|suspicious RCU usage)"
      R"(|bad (?:unlock balance|contention)|held lock freed|lock held when returning)"
      R"(|\S+-safe -> \S+-unsafe lock order|.* still has locks held|Nested lock was not taken)"
      R"(|chain_key collision)|\[ BUG: Invalid wait context)"
      R"(|INFO: trying to register non-static key)"
      // kernel/rcu/tree_stall.h, tree_exp.h and tasks.h
      R"(|(?:rcu: )?INFO: rcu_\w+ (?:self-)?detected (?:expedited )?stall)"
      R"(|rcu: rcu_\w+ kthread (?:starved|timer wakeup didn't happen) for )"
      // kernel/watchdog.c, smp.c and softirq.c
      R"(|watchdog: BUG: soft lockup|(?:NMI )?watchdog: (?:CPU\d+: )?Watchdog detected hard LOCKUP)"
      R"(|smp: csd: Detected non-responsive CSD lock|softirq: huh, entered softirq )"
      // mm/kmemleak.c, oom_kill.c and page_poison.c
      R"(|kmemleak: \d+ new suspected memory leaks|unreferenced object(?: \(\w+\))? 0x)"
      R"(|.{1,16} invoked oom-killer: |pagealloc: (?:single bit error|memory corruption))"
      // net/core/dev.c
      R"(|unregister_netdevice: waiting for \S+ to become free|.*: hw csum failure$))",
      RE2::Latin1);
  return PartialMatch(message, title) || IsHungTask(message);
}

// Whether `message`, which can begin a report, is here only the second heading of one.
bool IsSubtitle(std::string_view title, std::string_view message) {
  static const RE2 fault(
      R"(^(?:BUG: (?:kernel NULL|unable to handle|.*stack guard page)|[Kk]ernel BUG at |PANIC: ))",
      RE2::Latin1);
  static const RE2 oops(R"(: [0-9a-f]{4} \[#\d+\])", RE2::Latin1);
  return (PartialMatch(title, fault) && PartialMatch(message, oops)) ||
         (title.starts_with("rcu: ") && message.starts_with("rcu: rcu_"));
}

// The sanitizers close with a rule. Those that lockdep and SLUB open with have other lengths.
bool IsEndMarker(std::string_view message) {
  return message.starts_with("---[ end ") ||
         (message.size() == 66 && message.find_first_not_of('=') == std::string_view::npos);
}

// How many of the last lines of `before` belong to the title that follows them.
size_t PreambleLength(ConsoleLines before) {
  // These say what is wrong, and then call BUG().
  static const RE2 cause(
      R"(^(?:skbuff: skb_\w+_panic: |list_\w+ (?:corruption|double)|usercopy: ))", RE2::Latin1);
  const auto back = [&](size_t lines) { return WithoutTimestamp(before[before.size() - lines]); };
  for (size_t length = 1; length <= std::min(before.size(), kMaxPreamble); ++length) {
    if (back(length).starts_with(kCutHere)) {
      const bool caused = length < before.size() && PartialMatch(back(length + 1), cause);
      return caused ? length + 1 : length;
    }
  }
  return 0;
}

// The line after the last of the report that line `title` names.
size_t ReportEnd(ConsoleLines lines, size_t title) {
  for (size_t at = title + 1; at < lines.size(); ++at) {
    const std::string_view message = WithoutTimestamp(lines[at]);
    if (IsEndMarker(message)) {
      return at + 1;
    }
    if (IsTitle(message) && !IsSubtitle(WithoutTimestamp(lines[title]), message)) {
      return at - PreambleLength(lines.subspan(title + 1, at - title - 1));
    }
  }
  return lines.size();
}

std::string ReportText(ConsoleLines lines) {
  std::string text;
  for (const std::string_view line : lines) {
    text.append(line).push_back('\n');
    if (text.size() >= kMaxText) {
      break;
    }
  }
  return text.substr(0, kMaxText);
}

}  // namespace

std::vector<KernelReport> FindKernelReports(std::string_view console) {
  const std::vector<std::string_view> all = Lines(console);
  const ConsoleLines lines = all;
  // kmemleak's count of leaks is the same for every bug, so the leaks themselves replace it.
  const bool lists_leaks = console.find("unreferenced object") != std::string_view::npos;
  std::vector<KernelReport> reports;
  for (size_t at = 0, end = 0; at < lines.size(); at = std::max(at + 1, end)) {
    const std::string_view title = WithoutTimestamp(lines[at]);
    if (!IsTitle(title) || (lists_leaks && title.starts_with("kmemleak: "))) {
      continue;
    }
    const size_t start = at - PreambleLength(lines.subspan(end, at - end));
    end = ReportEnd(lines, at);
    // Counted apart, so that no number of hung tasks hides a crash.
    const bool hung_task = IsHungTask(title);
    if (std::ranges::count(reports, hung_task, &KernelReport::hung_task) < kMaxReports) {
      reports.push_back({.title = std::string(Trim(title).substr(0, kMaxTitle)),
                         .text = ReportText(lines.subspan(start, end - start)),
                         .hung_task = hung_task});
    }
  }
  return reports;
}

}  // namespace fraglab
