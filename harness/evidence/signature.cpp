#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "evidence/console.h"
#include "evidence/console_line.h"
#include "util/regex.h"
#include "util/text.h"

namespace fraglab {
namespace {

struct Rewrite {
  Rewrite(const char* from, const char* to) : pattern(from, RE2::Latin1), replacement(to) {}
  RE2 pattern;
  const char* replacement;
};

// A title or message without its tasks, addresses, line numbers and build options.
std::string Invariant(std::string text) {
  static const Rewrite rewrites[] = {
      // 6.12's WARN and 7.3's come out alike. The stack gives the function.
      {R"(^WARNING: (?:CPU: \d+ PID: \d+ at |\[.*\] )?(\S+):\d+ .*)", R"(WARNING at \1)"},
      {R"(^WARNING: (?:CPU: \d+ PID: \d+ )?at .*)", "WARNING"},
      {R"( (?:in|at) [\w.]+\+0x\w+/0x\w+.*)", ""},
      {R"(\+0x\w+/0x\w+)", ""},
      // A module's path holds that of its build.
      {R"(\S*/([\w-]+\.[chS])\b)", R"(\1)"},
      {R"((\.[chS])(?::\d+)+)", R"(\1)"},
      {R"(^(?:Oops: )?([^,]+)(?:,.*)?: [0-9a-f]{4} \[#.*)", R"(Oops: \1)"},
      {R"(^(BUG \S+) \(.*\):)", R"(\1:)"},
      // Which CPU notices a stall first is chance.
      {R"(^(?:rcu: )?(?:INFO: )?(rcu_\w+) (?:self-|detected|kthread).*)", R"(\1 stall)"},
      {R"(^.*watchdog: .*(soft lockup|hard LOCKUP).*)", R"(\1)"},
      {R"(^(BUG: workqueue lockup|smp: csd: .* CSD lock|unreferenced object).*)", R"(\1)"},
      {R"(^INFO: task .* blocked .*)", "hung task"},
      {R"(^.* invoked oom-killer: .*order=0,.*)", "out of memory"},
      {R"(^.* invoked oom-killer: .*)", "OOM killer for a large block"},
      {R"(^WARNING: .*/\d+ still has)", "WARNING: a task still has"},
      {R"(^(BUG: .*?)(?: in process | on CPU#| Comm:|: .*(?:/\d+|\[\d+\])).*)", R"(\1)"},
      {R"(^(skbuff: \w+): .*)", R"(\1)"},
      {R"(\(_+ptrval_+\)|(?:\B-)?\b(?:0x[0-9a-f]+|[0-9a-f]{8,}|\d+s?)\b)", "N"},
      {R"(\b(ib|eth|veth)\d+\b)", R"(\1N)"},
  };
  for (const Rewrite& rewrite : rewrites) {
    RE2::GlobalReplace(&text, rewrite.pattern, rewrite.replacement);
  }
  return text;
}

// What the code said before the title: all that tells two WARN()s of one function apart.
std::string StatedCause(const KernelReport& report) {
  for (const std::string_view line : Lines(report.text)) {
    if (const std::string_view message = Trim(WithoutTimestamp(line));
        !message.starts_with(kCutHere)) {
      return message.starts_with(report.title) ? ""
                                               : Invariant(std::string(message.substr(0, 256)));
    }
  }
  return "";
}

// The lock classes that lockdep complains of, without the "#2" that boot order gives them.
std::set<std::string> LockClasses(std::string_view text) {
  static const RE2 lock(R"(\(([^\s#]+)(?:#\d+)?(/\d+)?\)\{[-+.?]+\})", RE2::Latin1);
  re2::StringPiece rest = PieceOf(text.substr(0, text.find("other info that might help")));
  std::set<std::string> classes;
  for (std::string name, subclass; RE2::FindAndConsume(&rest, lock, &name, &subclass);) {
    classes.insert(name + subclass);
  }
  return classes;
}

// The functions of the report's own stack, innermost first.
std::vector<std::string> OwnStack(std::string_view text) {
  static const RE2 frame(R"(^(?:RIP: \w+:| +(?:\[<\w+>\] )?)(\w+)[.\w]*\+0x)", RE2::Latin1);
  // A report with no end marker runs on into these, which bring stacks of their own.
  static const RE2 unrelated(R"(: page allocation (?:failure|stall)|^sysrq: )", RE2::Latin1);
  // lockdep first shows where other locks were taken.
  if (const size_t own = text.find("stack backtrace:"); own != std::string_view::npos) {
    text.remove_prefix(own);
  }
  std::vector<std::string> stack;
  for (const std::string_view line : Lines(text)) {
    const std::string_view message = WithoutTimestamp(line);
    if (std::string function; PartialMatch(message, frame, &function)) {
      stack.push_back(function);
    } else if (Trim(message) == "</TASK>" || PartialMatch(message, unrelated)) {
      break;
    }
  }
  return stack;
}

// Code that makes the report, or that only trips over what its caller gave it.
bool IsBystander(const std::string& function) {
  static const RE2 bystander(
      R"(_*(?:(?:dump|show|print|report|check|nmi|exc|asm|lockdep|kmemleak|slab)_.*)"
      R"(|(?:k?asan|kfence|[km]msan|ubsan|fortify|usercopy|refcount|ref_tracker|debug)_.*)"
      R"(|v?panic|warn.*|(?:default_do|end_repeat)_nmi|(?:pci_serr|io_check|unknown_nmi)_error)"
      // Locks, and sleeping
      R"(|(?:lock_|mark_lock|validate_chain|register_lock|assign_lock|might|mutex|rwsem).*)"
      R"(|(?:do_)?raw_(?:spin|read|write)_.*|spin_(?:bug|dump)|(?:down|up)(?:_read.*|_write.*)?)"
      R"(|local_bh_enable.*|(?:io_)?schedule.*|cond_resched|(?:out_of_line_)?wait_(?:for|on)_.*)"
      // Memory
      R"(|mem(?:cpy|move|set|cmp).*|str(?:n?len|n?cmp|[ns]?cpy)|list_(?:add|del).*)"
      R"(|k[vz]?(?:m|re)?alloc.*|kmem(?:dup|_cache).*|kv?free.*|vmalloc.*|(?:alloc|free)_.*pages.*)"
      R"(|out_of_memory|oom_kill_process|bad_page|object_err|netdev_rx_csum_fault)"
      R"(|(?:netdev_|napi_)?alloc_skb.*|sock_alloc_send_pskb|consume_skb|sk_skb_reason_drop)"
      R"(|skb_(?:panic|(?:over|under)_panic|put|push|pull|release_.*)))",
      RE2::Latin1);
  return FullMatch(function, bystander);
}

// A CPU that spins is caught anywhere in its loop, so only the outer end of the stack repeats.
std::string EntryPoint(const std::vector<std::string>& stack) {
  static const RE2 dispatcher(
      R"(handle_softirqs|__do_softirq|process_one_work|process_scheduled_works|kthread)"
      R"(|x64_sys_call|do_syscall_64|do_one_initcall|kunit_try_run_case|do_idle)",
      RE2::Latin1);
  const auto outer = std::ranges::find_if(
      stack, [](const std::string& function) { return FullMatch(function, dispatcher); });
  return outer == stack.begin() || outer == stack.end() ? "" : " under " + *(outer - 1);
}

}  // namespace

std::string Signature(const KernelReport& report) {
  static const RE2 spinning(R"(^(?:rcu_\w+ stall|soft lockup|hard LOCKUP|smp: csd|.*: NMI: ))",
                            RE2::Latin1);
  // Whoever comes last closes a cycle of locks, or finds memory gone: their stack is chance.
  static const RE2 stackless(
      R"(^(?:WARNING: (?:possible (?:circular|irq)|inconsistent|\S+-safe)|out of memory)"
      R"(|BUG: workqueue lockup|kmemleak: ))",
      RE2::Latin1);
  static const RE2 access(R"(\b(Read|Write) (?:of size \d+ )?at addr )", RE2::Latin1);
  std::string signature = Invariant(report.title);
  std::vector<std::string> stack = OwnStack(report.text);
  if (PartialMatch(signature, spinning)) {
    return signature + EntryPoint(stack);
  }
  if (PartialMatch(signature, stackless)) {
    stack.clear();
  }
  std::set<std::string> details;
  if (std::string cause = StatedCause(report);
      !cause.empty() || PartialMatch(report.text, access, &cause)) {
    details.insert(cause);
  } else if (report.title.starts_with("WARNING: ") || report.title.starts_with("[ BUG: ")) {
    details = LockClasses(report.text);
  }
  if (!details.empty()) {
    signature += fmt::format(" ({})", fmt::join(details, ", "));
  }
  std::erase_if(stack, IsBystander);
  stack.erase(std::unique(stack.begin(), stack.end()), stack.end());
  if (!stack.empty()) {
    signature += " in " + stack[0];
  }
  // Many bugs end in one function, so its caller counts too. A panic's message says enough.
  if (stack.size() > 1 && !signature.starts_with("Kernel panic")) {
    signature += " from " + stack[1];
  }
  return signature;
}

}  // namespace fraglab
