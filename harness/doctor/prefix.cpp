#include "doctor/prefix.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

namespace fraglab::doctor {
namespace {

// How far into a line a logger's tag can end.
constexpr size_t kLongestTag = 128;
constexpr size_t kNone = std::string_view::npos;
constexpr double kDay = 86400;

bool IsDigit(char c) {
  return c >= '0' && c <= '9';
}

bool IsLower(char c) {
  return c >= 'a' && c <= 'z';
}

double Decimal(std::string_view text) {
  double number = 0;
  std::from_chars(text.begin(), text.end(), number, std::chars_format::fixed);
  return number;
}

// Not a year, a time zone, or opensm's microseconds.
bool NamesAHost(std::string_view word) {
  if (word.empty() || word.back() == ':' || word[0] == '[' || word[0] == '<' || word[0] == '(') {
    return false;
  }
  return IsLower(word[0]) || (word.find_first_not_of("+-:0123456789") != kNone && word != "UTC");
}

// Of a label, with its colon.
bool IsANumber(std::string_view label) {
  return label.find_first_not_of("0123456789") == label.size() - 1;
}

// A logger that adds only the time leaves the kernel's first word where a host would be.
bool IsAHostBefore(std::string_view word, std::string_view rest) {
  if (!NamesAHost(word)) {
    return false;
  }
  const std::string_view tag = rest.substr(0, rest.find(' '));
  if (tag.ends_with(':')) {
    return IsLower(word[0]) ? word.find('+') == kNone : word != "Call" && word != "Hardware";
  }
  return IsLower(word[0]) && word.find_first_of("+=/") == kNone;
}

// The month's number, or 0. `date` ends with it: "Aug " or "2026-08-".
int MonthOf(std::string_view date) {
  if (date.size() < 4) {
    return 0;
  }
  const std::string_view name = date.substr(date.size() - 4, 3);
  const size_t at = std::string_view("JanFebMarAprMayJunJulAugSepOctNovDec").find(name);
  const int month = date.ends_with('-')          ? static_cast<int>(Decimal(name.substr(1)))
                    : at % 3 == 0 && at != kNone ? static_cast<int>(at / 3) + 1
                                                 : 0;
  return month >= 1 && month <= 12 ? month : 0;
}

std::optional<double> GapOfClocks(const Stamp& from, const Stamp& to) {
  if (!from.clock || !to.clock) {
    return std::nullopt;
  }
  const double seconds = *to.clock - *from.clock;
  if (from.day == 0 || to.day == 0) {
    return seconds < -kDay / 2 ? seconds + kDay : seconds;
  }
  if (from.month == 0 || to.month == 0) {
    // A month is taken to end with the last of its days that is seen.
    return seconds + kDay * (to.day - from.day < -20 ? to.day : to.day - from.day);
  }
  // Syslog has no year, so the nearer one is taken.
  constexpr std::array kStarts = {0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334};
  const int days = kStarts.at(to.month - 1) + to.day - kStarts.at(from.month - 1) - from.day;
  return seconds + kDay * std::remainder(days, 365);
}

class PrefixReader {
 public:
  explicit PrefixReader(std::string_view line) : line_(line), rest_(Unindented(line)) {}

  Prefix Read(bool label_is_host) {
    if (TakeParts()) {
      return prefix_;
    }
    const std::string_view label = rest_.substr(0, LabelLength(rest_));
    if (label.empty()) {
      return {};
    }
    Skip(label.size());
    if (const std::string_view number = rest_.substr(0, LabelLength(rest_));
        !number.empty() && IsANumber(number) && rest_.substr(number.size()).starts_with('[')) {
      Skip(number.size());
    }
    const bool logged = TakeParts() && (!prefix_.program || rest_.find(": ") != kNone);
    if (!logged && !label_is_host) {
      return {};
    }
    // grep leaves no space after a line's number or a file's name, and a file may be of many hosts.
    if (line_.substr(Place(label).at + label.size()).starts_with(' ') ||
        (prefix_.host.size == 0 && !IsANumber(label))) {
      prefix_.host = Place(label.substr(0, label.size() - 1));
    }
    return prefix_;
  }

 private:
  Prefix::Part Place(std::string_view part) const {
    return {static_cast<size_t>(part.data() - line_.data()), part.size()};
  }

  // Any host may call itself localhost until it has its name.
  void TakeHost(std::string_view word) {
    prefix_.host = word.starts_with("localhost") ? Prefix::Part() : Place(word);
  }

  bool Skip(size_t size) {
    prefix_.length = Place(rest_).at + size;
    rest_ = Unindented(rest_.substr(size));
    return true;
  }

  bool TakeParts() {
    const size_t before = prefix_.length;
    TakeStamps();
    if ((prefix_.uptime.size == 0 && prefix_.clock.size == 0 && TakeSyslog()) || TakeTag()) {
      prefix_.program = !TakeStamps() && prefix_.program;
    }
    return prefix_.length > before;
  }

  bool TakeStamps() {
    const size_t before = prefix_.length;
    while (rest_.size() >= 3 && (rest_[0] == '[' ? TakeBrackets() : TakeLevel())) {
    }
    return prefix_.length > before;
  }

  // "[  12.345678]", "[ T123]" or "[Tue Aug 24 10:00:00 2010]".
  bool TakeBrackets() {
    const size_t end = rest_.substr(0, 48).find(']');
    const std::string_view inside = end == kNone ? "" : Unindented(rest_.substr(1, end - 1));
    if (inside.size() < 2 || !IsDigit(inside.back())) {
      return false;
    }
    if ((inside[0] == 'T' || inside[0] == 'C') && IsDigit(inside[1])) {
      prefix_.caller = Place(inside);
    } else if (const size_t colon = inside.find(':'); colon != kNone) {
      prefix_.clock = Place(inside.substr(colon - std::min<size_t>(colon, 2)));
    } else if (inside.find('.') != kNone) {
      prefix_.uptime = Place(inside);
    } else {
      return false;
    }
    return Skip(end + 1);
  }

  // "<4>", dmesg -x's level, or /dev/kmsg's "4,17,1200,-,caller=T1;".
  bool TakeLevel() {
    if (rest_[0] == '<') {
      const size_t end = rest_.find_first_not_of("0123456789", 1);
      return end > 1 && end < 5 && end < rest_.size() && rest_[end] == '>' && Skip(end + 1);
    }
    if (rest_.starts_with("kern  :")) {
      return rest_.size() > 13 && rest_[13] == ':' && Skip(14);
    }
    if (!IsDigit(rest_[0]) || (rest_[1] != ',' && (!IsDigit(rest_[1]) || rest_[2] != ','))) {
      return false;
    }
    const size_t end = rest_.substr(0, 64).find(';');
    if (end == kNone) {
      return false;
    }
    const std::string_view fields = rest_.substr(0, end);
    const std::string_view time = fields.substr(fields.find(',', 3) + 1);
    prefix_.uptime = Place(time.substr(0, time.find(',')));
    if (const size_t equals = fields.find('='); equals != kNone) {
      prefix_.caller = Place(fields.substr(equals + 1));
    }
    return Skip(end + 1);
  }

  // Syslog's and the journal's: a time of day, a host, and a tag that ends in a colon.
  bool TakeSyslog() {
    const std::string_view head = rest_.substr(0, kLongestTag);
    const size_t colon = head.substr(0, 25).find(':');
    if (colon < 2 || colon == kNone || head.size() < colon + 7 || head[colon + 3] != ':' ||
        !IsDigit(head[colon - 1]) || !IsDigit(head[colon + 1]) || !IsDigit(head[colon + 5]) ||
        head[colon + 6] == ':' || (colon > 2 && IsDigit(head[colon - 3])) ||
        head.substr(0, colon).find('[') != kNone || head.substr(0, colon).find('"') != kNone) {
      return false;
    }
    const size_t end = std::min(head.find(' ', colon), head.size());
    prefix_.clock = Place(head.substr(colon - 2, end - colon + 2));
    Skip(end);
    // dmesg's ISO time has a comma, and nothing follows it.
    if (head.substr(colon + 6).starts_with(',') && head.substr(0, end).find('T') != kNone) {
      return true;
    }
    std::string_view words = rest_;
    for (int skipped = 0; skipped < 3 && !words.empty(); ++skipped) {
      const std::string_view word = words.substr(0, words.find(' '));
      words = Unindented(words.substr(word.size()));
      if (IsAHostBefore(word, words)) {
        TakeHost(word);
        Skip(Place(word).at + word.size() - Place(rest_).at);
        break;
      }
      if (NamesAHost(word) || word.ends_with(':') || word.starts_with('[')) {
        break;
      }
    }
    // RFC 5424.
    if (rest_.starts_with("kernel - - - ")) {
      return Skip(13);
    }
    // Any other tag says who speaks, and so stays in the text.
    const size_t tag = rest_.substr(0, 48).find("kernel:");
    prefix_.program =
        tag == kNone || (tag > 0 && (rest_[tag - 1] != ' ' || rest_.find(": ") < tag));
    return prefix_.program || Skip(tag + 7);
  }

  // With no time of day: "kernel:", "HOST kernel:", or after a stamp "HOST PROGRAM[PID]:".
  bool TakeTag() {
    if (rest_.starts_with("kernel:")) {
      return Skip(7);
    }
    const size_t space = rest_.substr(0, 64).find(' ');
    if (space == kNone || !NamesAHost(rest_.substr(0, space))) {
      return false;
    }
    const std::string_view tag = rest_.substr(space + 1, rest_.find(' ', space + 1) - space - 1);
    prefix_.program = prefix_.uptime.size > 0 && tag.ends_with("]:") && tag.find('[') > 0;
    if (tag != "kernel:" && !prefix_.program) {
      return false;
    }
    TakeHost(rest_.substr(0, space));
    return Skip(prefix_.program ? space : space + 8);
  }

  std::string_view line_;
  std::string_view rest_;
  Prefix prefix_;
};

}  // namespace

std::optional<double> Gap(const Stamp& from, const Stamp& to) {
  const std::optional<double> wall = GapOfClocks(from, to);
  if (!from.uptime || !to.uptime) {
    return wall;
  }
  // Uptime is the finer, but starts again with each boot.
  const double up = *to.uptime - *from.uptime;
  return wall.value_or(0) * up < 0 && std::abs(wall.value_or(0)) > 1 ? wall : up;
}

Stamp Prefix::When(std::string_view line) const {
  Stamp stamp;
  if (const std::string_view text = uptime.In(line); !text.empty()) {
    stamp.uptime = Decimal(text) / (text.find('.') == kNone ? 1e6 : 1);
  }
  if (const std::string_view text = clock.In(line); text.size() >= 8 && text[5] == ':') {
    stamp.clock = 3600 * Decimal(text) + 60 * Decimal(text.substr(3)) + Decimal(text.substr(6));
    if (clock.at >= 4 && !IsDigit(line[clock.at - 4])) {
      stamp.day = static_cast<int>(Decimal(Unindented(line.substr(clock.at - 3, 2))));
      stamp.month = MonthOf(line.substr(0, clock.at - 3));
    }
  }
  return stamp;
}

size_t LabelLength(std::string_view line) {
  const std::string_view name = line.substr(0, line.substr(0, kLongestTag).find(':'));
  if (name.empty() || name.size() == line.size() || name[0] == '[' || name.find(' ') != kNone) {
    return 0;
  }
  // "Date:" and "INFO:" are not.
  return IsLower(name[0]) || name.find_first_of("0123456789/") != kNone ? name.size() + 1 : 0;
}

[[gnu::flatten]] Prefix PrefixOf(std::string_view line, bool label_is_host) {
  return PrefixReader(line).Read(label_is_host);
}

}  // namespace fraglab::doctor
