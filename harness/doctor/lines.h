// Text as people paste it: with mail quoting, colour codes, CRLF and stray bytes, and for a log
// also with any logger's prefixes, and wrapped or folded lines.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

namespace fraglab::doctor {

// Of a line in a finding.
constexpr size_t kLongestQuote = 200;

// Without colour codes, bytes that are not printable ASCII, quoting and white space at the end.
// The result may point into `scratch`.
std::string_view CleanLine(std::string_view line, std::string& scratch);

// In seconds: since boot, and since midnight.
struct Stamp {
  std::optional<double> uptime;
  std::optional<double> clock;
};

struct Message {
  std::string prefix;                     // all that loggers put before the text
  std::string text;                       // wrapped lines are joined with no space between them
  size_t first_line = std::string::npos;  // its length in `text`

  Stamp When() const;
  // In syslog, from anyone but the kernel. The text then starts with the host and the program.
  bool FromAProgram() const {
    return !prefix.empty() && std::string_view("]>:;").find(prefix.back()) == std::string::npos;
  }
};

// Cuts a stream at LF, CRLF or CR, and leaves out empty lines.
class LineSplitter {
 public:
  // A longer line comes in pieces.
  static constexpr size_t kLongestLine = 256 << 10;

  explicit LineSplitter(std::function<void(std::string_view)> sink) : sink_(std::move(sink)) {}

  void Feed(std::string_view bytes);
  void Finish() { Feed("\n"); }
  bool overlong() const { return overlong_; }

 private:
  void Take(std::string_view part, bool ends);

  std::function<void(std::string_view)> sink_;
  std::string partial_;
  bool overlong_ = false;
};

// Whether a logger has put a time stamp or the like before it.
bool HasLogPrefix(std::string_view line);

// Cuts a stream into messages, in constant memory.
class MessageReader {
 public:
  explicit MessageReader(std::function<void(const Message&)> sink)
      : sink_(std::move(sink)), lines_([this](std::string_view line) { TakeLine(line); }) {}

  void Feed(std::string_view bytes) { lines_.Feed(bytes); }
  void Finish();
  bool saw_prefix() const { return saw_prefix_; }

 private:
  void TakeLine(std::string_view line);
  void TakePiece(std::string_view piece, bool may_continue);
  void Flush();

  std::function<void(const Message&)> sink_;
  LineSplitter lines_;
  std::string scratch_;
  Message pending_;
  int joined_ = 0;
  bool saw_prefix_ = false;
};

// `text` without its spaces, which makes a phrase the same wherever it was wrapped.
std::string Squeezed(std::string_view text);

}  // namespace fraglab::doctor
