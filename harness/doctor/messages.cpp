#include "doctor/messages.h"

#include <algorithm>
#include <utility>

#include "doctor/subsystems.h"
#include "util/regex.h"

namespace fraglab::doctor {
namespace {

constexpr size_t kMostJoins = 4;
constexpr size_t kNone = std::string_view::npos;

// Without prefixes, only its words tell that a line goes on.
bool GoesOn(std::string_view text, std::string_view next) {
  if (text.find("kB ") != kNone && text.find('*') != kNone) {
    return (text.find('=') == kNone || text.ends_with('=')) && next.find(':') == kNone;
  }
  if (text.find("page") == kNone && !text.ends_with("pag") && !text.ends_with("pa")) {
    return text.ends_with(':') && next.starts_with("page alloc");
  }
  const std::string squeezed = Squeezed(text);
  const size_t start = squeezed.rfind(":pa");
  if (start == kNone) {
    return false;
  }
  constexpr std::string_view kPhrase = ":pageallocationfailure";
  const std::string_view tail = std::string_view(squeezed).substr(start);
  return kPhrase.starts_with(tail) ||
         (tail.starts_with(kPhrase) && next.find(": page alloc") == kNone &&
          (tail.find("mode:0x") == kNone || tail.ends_with("0x") ||
           (tail.find('(') != kNone && tail.find(')') == kNone)));
}

bool HasFrame(std::string_view text) {
  const size_t size = text.rfind("/0x");
  return (size != kNone && size + 3 < text.size()) || text.ends_with('}');
}

// Somebody pasted it with no prefixes. What is short enough may be the start of its task's name.
bool StartsAReport(std::string_view before, std::string_view line) {
  return before.size() > 15 &&
         (line.find(": page allocation failure") != kNone || line.starts_with("__alloc_pages:") ||
          line.starts_with("INFO: task") || line == "Call Trace:");
}

}  // namespace

size_t Message::EndOfLine(size_t place) const {
  const auto next = std::ranges::lower_bound(breaks, place);
  return next == breaks.end() ? text.size() : *next;
}

void MessageReader::Finish() {
  lines_.Finish();
  Flush();
}

void MessageReader::TakeLine(std::string_view raw) {
  std::string_view line = CleanLine(raw, scratch_);
  const Prefix parts = PrefixOf(line);
  // "[fd00::1]:/export" is a mount.
  if (unlogged_ && (parts.length == 0 || line.substr(parts.length).starts_with(':'))) {
    unlogged_(raw);
  }
  if ((after_rule_ || !candidate_.empty() || line.starts_with("--")) && TakeHeading(line)) {
    return;
  }
  for (bool first = true; !line.empty(); first = false) {
    const size_t fold = line.find("#012");
    const std::string_view piece = line.substr(0, fold);
    if (first && fold == kNone && heading_.empty()) {
      TakePiece(piece, parts, true);
    } else {
      const std::string led = (first ? heading_ : pending_.prefix) + " " + std::string(piece);
      TakePiece(Unindented(led), PrefixOf(Unindented(led)), false);
    }
    line.remove_prefix(fold == kNone ? line.size() : fold + 4);
  }
}

// dshbak and `clush -b` name the hosts once, between two rules.
bool MessageReader::TakeHeading(std::string_view line) {
  static const RE2 hosts(R"(([\w.,\[\]-]{1,100})(?: \(\d+\))?)");
  const bool rule = line.size() >= 10 && line.find_first_not_of('-') == kNone;
  const std::string named = std::exchange(candidate_, "");
  if (std::exchange(after_rule_, rule && named.empty()) && FullMatch(line, hosts, &candidate_)) {
    return true;
  }
  if (rule && LabelLength(named + ":") > 0 && labels_.size() < kMostHosts) {
    heading_ = *labels_.insert(named + ":").first;
  }
  return rule;
}

// "cn07: " looks like "ib0: ", until what follows it is something that starts a kernel's line.
bool MessageReader::HasHostLabel(std::string_view line) {
  static const RE2 start(
      R"(^ +(?:Call Trace:|(?:CPU|Pid): \d|INFO: task |WARNING: |BUG: |NETDEV WATCHDOG|\[<\w+>\])"
      R"(|\S[^:]*\S*: page allocation|__alloc_pages:|(?:Node \d+ )?\w+: \d+\*))");
  const std::string_view label = line.substr(0, LabelLength(line));
  if (label.empty() || labels_.contains(label)) {
    return !label.empty();
  }
  const std::string_view rest = line.substr(label.size());
  // "failed: " may start the rest of a wrapped line.
  const bool wrapped =
      labels_.empty() && !pending_.prefix.empty() && label.find_first_of("0123456789") == kNone;
  // "3: ib0: <UP>" is a link.
  if (labels_.size() < kMostHosts && !wrapped && rest.find(": <") == kNone &&
      !IsOfASubsystem(line) &&
      (PartialMatch(rest, start) ||
       (rest.starts_with(' ') && IsOfASubsystem(rest.substr(1)) && !rest.starts_with(" mount")))) {
    labels_.emplace(label);
    return true;
  }
  return false;
}

void MessageReader::TakePiece(std::string_view piece, Prefix parts, bool may_continue) {
  if (parts.length == 0 && HasHostLabel(Unindented(piece))) {
    parts = PrefixOf(piece, true);
  }
  if (parts.length == 0 && may_continue && pending_.breaks.size() < kMostJoins &&
      (pending_.prefix.empty()
           ? GoesOn(pending_.text, Unindented(piece))
           : !HasFrame(pending_.text) && !StartsAReport(pending_.text, piece))) {
    pending_.breaks.push_back(pending_.text.size());
    pending_.text.append(piece);
    return;
  }
  // The rest of a wrapped line of frames is its host's too.
  const bool inherits = parts.length == 0 && HasFrame(piece) && HasFrame(pending_.text);
  Flush();
  pending_.text = Unindented(piece.substr(parts.length));
  if (inherits) {
    return;
  }
  saw_prefix_ = saw_prefix_ || (parts.length > 0 && heading_.empty());
  pending_.parts = parts;
  pending_.prefix = piece.substr(0, parts.length);
}

void MessageReader::Flush() {
  if (!pending_.text.empty()) {
    sink_(pending_);
  }
  pending_.text.clear();
  pending_.breaks.clear();
}

}  // namespace fraglab::doctor
