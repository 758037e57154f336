#include "doctor/lines.h"

#include <algorithm>

#include "util/regex.h"

namespace fraglab::doctor {
namespace {

constexpr int kMostJoins = 4;
// How far into a line a logger's tag can end.
constexpr size_t kLongestTag = 96;
constexpr size_t kNone = std::string_view::npos;

bool IsDigit(char c) {
  return c >= '0' && c <= '9';
}

bool IsPlain(unsigned char c) {
  return c >= ' ' && c < 0x7f;
}

std::string_view Unindented(std::string_view text) {
  while (text.starts_with(' ')) {
    text.remove_prefix(1);
  }
  return text;
}

std::string_view WithoutStrays(std::string_view line, std::string& scratch) {
  scratch.clear();
  for (size_t i = 0; i < line.size(); ++i) {
    if (line.substr(i).starts_with("\x1b[")) {
      i = std::min(line.find_first_not_of("0123456789;?", i + 2), line.size());
    } else if (line[i] == '\t' || line.substr(i).starts_with("\xc2\xa0")) {
      scratch += ' ';
    } else if (IsPlain(line[i])) {
      scratch += line[i];
    }
  }
  return scratch;
}

// Syslog's and the journal's: a time of day, a host, and a tag that ends in a colon.
size_t SyslogLength(std::string_view text) {
  const std::string_view head = text.substr(0, kLongestTag);
  const size_t colon = head.find(':');
  if (colon < 2 || colon == kNone || head.size() < colon + 7 ||
      std::min(head.find('['), head.find('"')) < colon || head[colon + 3] != ':' ||
      !IsDigit(head[colon - 1]) || !IsDigit(head[colon + 1]) || !IsDigit(head[colon + 5]) ||
      (head[colon + 6] == ':') || colon > 24) {
    return 0;
  }
  // Any other tag says who speaks, and so stays in the text.
  const size_t tag = head.find("kernel:", colon);
  return tag != kNone ? tag + 7 : std::min(head.find(' ', colon), head.size());
}

// "[  12.345678]", "[ T123]", "[Tue Aug 24 10:00:00 2010]", "<4>", dmesg -x's level, or /dev/kmsg's
// "4,17,1200,-;".
size_t StampLength(std::string_view text) {
  if (text.size() < 3) {
    return 0;
  }
  if (text[0] == '<') {
    const size_t end = text.find_first_not_of("0123456789", 1);
    return end > 1 && end < 5 && end < text.size() && text[end] == '>' ? end + 1 : 0;
  }
  if (text[0] == '[') {
    const size_t end = text.substr(0, 48).find(']');
    const std::string_view inside = end == kNone ? "" : Unindented(text.substr(1, end - 1));
    const bool caller =
        inside.size() > 1 && (inside[0] == 'T' || inside[0] == 'C') && IsDigit(inside[1]);
    return !inside.empty() && IsDigit(inside.back()) &&
                   (caller || inside.find('.') != kNone || inside.find(':') != kNone)
               ? end + 1
               : 0;
  }
  if (text.starts_with("kern  :") && text.size() > 13 && text[13] == ':') {
    return 14;
  }
  if (IsDigit(text[0]) && (text[1] == ',' || (IsDigit(text[1]) && text[2] == ','))) {
    const size_t end = text.substr(0, 48).find(';');
    return end == kNone ? 0 : end + 1;
  }
  return 0;
}

size_t PrefixLength(std::string_view line) {
  std::string_view rest = Unindented(line);
  size_t length = 0;
  for (size_t part = StampLength(rest) > 0 ? StampLength(rest) : SyslogLength(rest); part > 0;) {
    length = line.size() - rest.size() + part;
    rest = Unindented(line.substr(length));
    part = StampLength(rest);
    // "<4>" may come before syslog's own.
    if (part == 0 && line[length - 1] == '>') {
      part = SyslogLength(rest);
    }
  }
  return length;
}

// Without prefixes, only its words tell that a line goes on.
bool HeaderGoesOn(std::string_view text, std::string_view next) {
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
         (tail.starts_with(kPhrase) && (tail.find("mode:0x") == kNone || tail.ends_with("0x") ||
                                        (tail.find('(') != kNone && tail.find(')') == kNone)));
}

bool HasFrame(std::string_view text) {
  const size_t size = text.rfind("/0x");
  return (size != kNone && size + 3 < text.size()) || text.ends_with('}');
}

}  // namespace

std::string_view CleanLine(std::string_view line, std::string& scratch) {
  unsigned char strays = 0;
  for (const char c : line) {
    strays |= static_cast<unsigned char>(!IsPlain(c));
  }
  if (strays != 0) {
    line = WithoutStrays(line, scratch);
  }
  while (Unindented(line).starts_with('>')) {
    line = Unindented(line).substr(1);
    line.remove_prefix(line.starts_with(' ') ? 1 : 0);
  }
  return line.substr(0, line.find_last_not_of(' ') + 1);
}

std::string Squeezed(std::string_view text) {
  std::string squeezed(text);
  std::erase(squeezed, ' ');
  return squeezed;
}

Stamp Message::When() const {
  static const RE2 since_boot(R"(\[ *(\d+\.\d+)\])");
  static const RE2 kmsg(R"(^\d+,\d+,(\d+),)");
  static const RE2 of_day(R"((\d\d):(\d\d):(\d\d(?:\.\d+)?))");
  Stamp stamp;
  double seconds = 0;
  if (PartialMatch(prefix, since_boot, &seconds)) {
    stamp.uptime = seconds;
  } else if (PartialMatch(prefix, kmsg, &seconds)) {
    stamp.uptime = seconds / 1e6;
  }
  if (int hours = 0, minutes = 0; PartialMatch(prefix, of_day, &hours, &minutes, &seconds)) {
    stamp.clock = 3600 * hours + 60 * minutes + seconds;
  }
  return stamp;
}

void LineSplitter::Feed(std::string_view bytes) {
  size_t lf = bytes.find('\n');
  size_t cr = bytes.find('\r');
  for (size_t at = 0; at < bytes.size();) {
    lf = lf < at ? bytes.find('\n', at) : lf;
    cr = cr < at ? bytes.find('\r', at) : cr;
    const size_t end = std::min({lf, cr, bytes.size()});
    Take(bytes.substr(at, end - at), end < bytes.size());
    at = end + 1;
  }
}

void LineSplitter::Take(std::string_view part, bool ends) {
  while (partial_.size() + part.size() > kLongestLine) {
    const size_t room = kLongestLine - partial_.size();
    sink_(partial_.append(part.substr(0, room)));
    partial_.clear();
    part.remove_prefix(room);
    overlong_ = true;
  }
  if (!ends) {
    partial_.append(part);
  } else if (!partial_.empty()) {
    sink_(partial_.append(part));
    partial_.clear();
  } else if (!part.empty()) {
    sink_(part);
  }
}

bool HasLogPrefix(std::string_view line) {
  const size_t length = PrefixLength(line);
  // "[fd00::1]:/export" is a mount.
  return length > 0 && !line.substr(length).starts_with(':');
}

void MessageReader::Finish() {
  lines_.Finish();
  Flush();
}

void MessageReader::TakeLine(std::string_view line) {
  line = CleanLine(line, scratch_);
  for (bool first = true; !line.empty(); first = false) {
    const size_t fold = line.find("#012");
    TakePiece(line.substr(0, fold), first && fold == kNone);
    line.remove_prefix(fold == kNone ? line.size() : fold + 4);
  }
}

void MessageReader::TakePiece(std::string_view piece, bool may_continue) {
  const size_t prefix = PrefixLength(piece);
  if (prefix == 0 && may_continue && joined_ < kMostJoins &&
      (pending_.prefix.empty() ? HeaderGoesOn(pending_.text, Unindented(piece))
                               : !HasFrame(pending_.text))) {
    pending_.text.append(piece);
    ++joined_;
    return;
  }
  Flush();
  saw_prefix_ = saw_prefix_ || prefix > 0;
  pending_.prefix = piece.substr(0, prefix);
  pending_.text = Unindented(piece.substr(prefix));
  pending_.first_line = pending_.text.size();
}

void MessageReader::Flush() {
  if (!pending_.text.empty()) {
    sink_(pending_);
  }
  pending_.text.clear();
  joined_ = 0;
}

}  // namespace fraglab::doctor
