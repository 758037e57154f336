#include "doctor/stack.h"

#include <algorithm>
#include <array>
#include <map>
#include <utility>

namespace fraglab::doctor {
namespace {

constexpr size_t kNone = std::string_view::npos;
constexpr size_t kMostRemembered = 4096;

enum class Role { kPrinter, kOom, kWait, kAllocator, kSend, kReceive, kLookAlike, kOther };

bool HasAny(std::string_view name, std::initializer_list<std::string_view> parts) {
  return std::ranges::any_of(parts,
                             [&](std::string_view part) { return name.find(part) != kNone; });
}

Role FindRole(std::string_view name) {
  if (HasAny(name,
             {"dump_stack", "show_stack", "dump_backtrace", "unwind_backtrace", "show_trace"})) {
    return Role::kPrinter;
  }
  if (HasAny(name, {"dump_header", "out_of_memory", "oom_kill"})) {
    return Role::kOom;
  }
  if (name.starts_with("__switch_to") || name.starts_with("__schedule") || name == "schedule" ||
      HasAny(name, {"schedule_timeout", "io_schedule", "wait_bit", "wait_on_", "bit_wait"})) {
    return Role::kWait;
  }
  // Setting up a connection, a device or a disk's queue is no packet, nor is a local socket's
  // message. Beyond Arm's entries for interrupts stands a bystander.
  if (HasAny(name, {"nvme", "create_qp", "ipoib_cm_tx_init", "ipoib_cm_tx_start", "create_cq",
                    "handle_mm_fault", "dev_open", "netlink", "unix_", "el1_irq", "el1h_64_irq",
                    "__irq_svc"})) {
    return Role::kLookAlike;
  }
  if (HasAny(name, {"alloc_rx", "rx_refill", "refill_rx", "rx_alloc", "rx_buf", "handle_rx",
                    "fill_recv", "post_receive", "dev_alloc_skb", "napi_alloc_skb", "net_rx_action",
                    "tcp_collapse", "ip_frag_reasm", "ip_defrag", "netif_receive_skb", "_rcv"})) {
    return Role::kReceive;
  }
  if (HasAny(name, {"_append_data", "_append_page", "sock_alloc_send", "sendmsg", "sendpage",
                    "stream_alloc_", "skb_checksum_help", "skb_segment", "_xmit", "transmit",
                    "ip_fragment", "ip_do_fragment", "ip6_fragment", "ipoib_cm_send", "ipoib_send",
                    "sock_wmalloc", "xs_send", "svc_send"})) {
    return Role::kSend;
  }
  return HasAny(name, {"alloc_pages", "warn_alloc", "alloc_frozen_pages", "get_free_pages",
                       "kmalloc", "kmem_", "cache_grow", "cache_alloc", "fallback_alloc", "_slab",
                       "slab_alloc", "alloc_skb", "pskb_", "skb_copy", "skb_linearize"})
             ? Role::kAllocator
             : Role::kOther;
}

// A long log has the same few functions millions of times.
Role RoleOf(std::string_view name) {
  thread_local std::map<std::string, Role, std::less<>> known;
  if (const auto found = known.find(name); found != known.end()) {
    return found->second;
  }
  if (known.size() == kMostRemembered) {
    known.clear();
  }
  return known[std::string(name)] = FindRole(name);
}

bool InSymbol(unsigned char c) {
  return (c >= 'a' && c <= 'z') || c == '_' || c == '.' || (c >= '0' && c <= '9') ||
         (c >= 'A' && c <= 'Z');
}

// Where the symbol that ends at `end` starts.
size_t SymbolStart(std::string_view text, size_t end) {
  const size_t least = end - std::min<size_t>(end, 128);
  while (end > least && InSymbol(text[end - 1])) {
    --end;
  }
  return end;
}

// "name+0x1/0x2 [nfs]", or before 2.6.27 ":nfs:name+0x1/0x2".
std::string_view ModuleOf(std::string_view before, std::string_view after) {
  if (before.ends_with(':')) {
    const size_t start = SymbolStart(before, before.size() - 1);
    return start > 0 && before[start - 1] == ':' ? before.substr(start, before.size() - 1 - start)
                                                 : "";
  }
  const size_t bracket = after.substr(0, 24).find('[');
  after = bracket == kNone ? "" : after.substr(bracket + 1, 64);
  return after.starts_with('<') ? "" : after.substr(0, after.find_first_of("] "));
}

}  // namespace

std::string_view Name(Path path) {
  constexpr std::array kNames = {"send", "receive", "other", "unknown"};
  return kNames.at(static_cast<size_t>(path));
}

void Stack::Walk::Add(std::string_view function, std::string_view module) {
  if (listed < kMostFrames) {
    ++listed;
    frames.append(function);
    if (!module.empty()) {
      frames.append("[").append(module).append("]");
    }
    frames.push_back(' ');
  }
  // Any kind of socket calls this, so the next frame can still overrule it.
  if (path && (!std::exchange(by_socket, false) || RoleOf(function) != Role::kLookAlike)) {
    return;
  }
  by_socket = function.starts_with("sock_alloc_send");
  const Role role = RoleOf(function);
  if (role == Role::kPrinter) {
    return;
  }
  in_allocator = begun ? in_allocator : role == Role::kAllocator;
  waits = begun ? waits : role == Role::kWait;
  begun = true;
  oom = oom || role == Role::kOom;
  if (role == Role::kSend || role == Role::kReceive || role == Role::kLookAlike) {
    path = role == Role::kSend      ? Path::kSend
           : role == Role::kReceive ? Path::kReceive
                                    : Path::kOther;
    caller = function;
  } else if (role == Role::kOther && !std::exchange(left_allocator, true)) {
    caller = function;
  }
}

void Stack::AddFrame(std::string_view before, std::string_view function, std::string_view after) {
  ++frames_;
  if (past_interrupt_) {
    return;
  }
  function = function.substr(0, function.find('.', 1));
  function.remove_suffix(function.ends_with("_noprof") ? 7 : 0);
  const std::string_view module = ModuleOf(before, after);
  if (!before.ends_with("? ") && !before.ends_with('?')) {
    sure_.Add(function, module);
  }
  if (!sure_.begun) {
    all_.Add(function, module);
  }
}

bool Stack::AddLine(std::string_view text) {
  const size_t before = frames_;
  size_t done = 0;
  const auto note_interrupt = [&](std::string_view part) {
    if (part.find('<') != kNone) {
      in_interrupt_ = in_interrupt_ || part.find("<IRQ>") != kNone;
      past_interrupt_ = past_interrupt_ || HasAny(part, {"<EOI>", "</IRQ>"});
    }
  };
  // On ARM: "[<c01>] (callee+0x1/0x2) from [<c02>] (caller+0x3/0x4)", where the callee may have no
  // offset.
  if (const size_t from = text.find(") from");
      from != kNone && text.substr(0, from).find('+') == kNone) {
    const size_t start = SymbolStart(text, from);
    if (start > 0 && text[start - 1] == '(' && text.find(">]") < start) {
      AddFrame("", text.substr(start, from - start), "");
    }
  }
  for (size_t plus = text.find('+'); plus != kNone; plus = text.find('+', plus + 1)) {
    const size_t start = SymbolStart(text, plus);
    const std::string_view lead = text.substr(std::min(done, start), start - std::min(done, start));
    // RHEL 4 has "{name+768}" and "{:module:name+768}".
    if (start < plus && (text.substr(plus).starts_with("+0x") || lead.find('{') != kNone) &&
        (lead.empty() || !HasAny(lead, {"RIP:", "EIP", "pc :", "lr :"}))) {
      note_interrupt(lead);
      AddFrame(lead, text.substr(start, plus - start), text.substr(plus));
      done = plus;
    }
  }
  note_interrupt(text.substr(done));
  return frames_ > before;
}

Path Stack::path() const {
  const Walk& walk = Trusted();
  return walk.path.value_or(walk.left_allocator ? Path::kOther : Path::kUnknown);
}

}  // namespace fraglab::doctor
