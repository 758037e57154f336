#include "evidence/console.h"

#include <re2/re2.h>

#include <algorithm>
#include <span>

#include "util/text.h"

namespace fraglab {
namespace {

constexpr size_t kMaxText = 16 << 10;
constexpr size_t kMaxTitle = 256;
// WARN() prints its message between "cut here" and the line that names it.
constexpr size_t kMaxPreamble = 4;

// The timestamp need not start the line: the kernel does not wait for a program's newline.
std::string_view Message(std::string_view line) {
  static const RE2 stamp(R"(\[ *\d+\.\d{6}\](?:\[ *[TC]\d+\])? ?)", RE2::Latin1);
  re2::StringPiece rest(line);
  RE2::FindAndConsume(&rest, stamp);
  return {rest.data(), rest.size()};
}

bool StartsReport(std::string_view line) {
  // A bare "WARNING:" is not enough: programs and boot-time advice print that too.
  static const RE2 title(
      R"(^(?:Kernel panic - not syncing|PANIC: |BUG: |BUG \S+ \(.*\): |kernel BUG at |Oops: )"
      R"(|general protection fault|UBSAN: )"
      R"(|WARNING: (?:CPU: \d+|\S+:\d+ at |possible .*(?:lock|irq)|inconsistent lock state)"
      R"(|suspicious RCU usage|bad unlock balance|held lock freed|lock held when returning)"
      R"(|\S+-safe -> \S+-unsafe lock order|.* still has locks held|Nested lock was not taken))"
      R"(|\[ BUG: Invalid wait context|INFO: trying to register non-static key)"
      R"(|kmemleak: \d+ new suspected memory leaks|unreferenced object 0x)"
      R"(|(?:rcu: )?INFO: rcu_\w+ (?:self-)?detected (?:expedited )?stall)"
      R"(|watchdog: BUG: soft lockup|INFO: task .* blocked for more than)"
      R"(|.{1,16} invoked oom-killer: ))",
      RE2::Latin1);
  return RE2::PartialMatch(Message(line), title);
}

size_t PreambleStart(std::span<const std::string_view> lines, size_t title) {
  for (size_t back = 1; back <= std::min(title, kMaxPreamble); ++back) {
    if (Message(lines[title - back]).starts_with("------------[ cut here ]")) {
      return title - back;
    }
  }
  return title;
}

std::string ReportText(std::span<const std::string_view> lines) {
  std::string text;
  for (const std::string_view line : lines) {
    text.append(line).push_back('\n');
    if (text.size() >= kMaxText || Message(line).starts_with("---[ end ")) {
      break;
    }
  }
  return text.substr(0, kMaxText);
}

}  // namespace

std::optional<Oops> FindOops(std::string_view console) {
  const std::vector<std::string_view> lines = Lines(console);
  const auto title = std::find_if(lines.begin(), lines.end(), StartsReport);
  if (title == lines.end()) {
    return std::nullopt;
  }
  return Oops{
      .title = std::string(Trim(Message(*title)).substr(0, kMaxTitle)),
      .text = ReportText(std::span(lines).subspan(PreambleStart(lines, title - lines.begin())))};
}

std::string Signature(const Oops& oops) {
  static const RE2 varying(
      R"((?:CPU|PID): \d+ |\+0x\w+/0x\w+|\.(?:cold|isra|constprop|part)[.\d]*| \[\w+\]|:\d+\b)",
      RE2::Latin1);
  static const RE2 number(R"(\b(?:0x[0-9a-f]+|[0-9a-f]{8,}|\d+s?)\b)", RE2::Latin1);
  static const RE2 frame(R"(^(?:RIP: \w+:| +)(\w+)[.\w]*\+0x)", RE2::Latin1);
  // The frames of the code that makes the report.
  static const RE2 reporting(
      R"(_*(?:dump_|show_|print_|v?panic|nmi_|kasan_|asan_|ubsan_|warn|report_|lock_|might_)"
      R"(|exc_|asm_|default_do_nmi|end_repeat_nmi).*)",
      RE2::Latin1);
  std::string signature = oops.title;
  RE2::GlobalReplace(&signature, varying, "");
  RE2::GlobalReplace(&signature, number, "N");
  for (const std::string_view line : Lines(oops.text)) {
    if (std::string function; RE2::PartialMatch(Message(line), frame, &function) &&
                              !RE2::FullMatch(function, reporting)) {
      return signature.find(function) == std::string::npos
                 ? signature.append(" in ").append(function)
                 : signature;
    }
  }
  return signature;
}

}  // namespace fraglab
