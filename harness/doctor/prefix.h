// What loggers, pdsh and grep put before a message: when, on which host, and on which CPU.
#pragma once

#include <optional>
#include <string_view>

namespace fraglab::doctor {

// In seconds.
struct Stamp {
  std::optional<double> uptime;
  std::optional<double> clock;  // since midnight
  int day = 0;                  // of the month, if known
  int month = 0;
};

// Negative if `to` is the earlier.
std::optional<double> Gap(const Stamp& from, const Stamp& to);

// Each part is a place in the line.
struct Prefix {
  struct Part {
    size_t at = 0;
    size_t size = 0;

    std::string_view In(std::string_view line) const { return line.substr(at, size); }
  };

  size_t length = 0;
  Part host;
  Part caller;  // printk's "T123" or "C2"
  Part uptime;
  Part clock;
  bool program = false;  // in syslog, from anyone but the kernel. The text starts with its tag

  Stamp When(std::string_view line) const;
};

// The length of "NAME:" at the start of the line, if NAME could be a host's or a file's.
size_t LabelLength(std::string_view line);
// A label counts as a host if a time stamp follows it, or if it is known to be one.
Prefix PrefixOf(std::string_view line, bool label_is_host = false);

inline std::string_view Unindented(std::string_view text) {
  while (text.starts_with(' ')) {
    text.remove_prefix(1);
  }
  return text;
}

}  // namespace fraglab::doctor
