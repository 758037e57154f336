// A log as messages: each with its prefix taken off, and its wrapped or folded lines joined.
#pragma once

#include <set>
#include <vector>

#include "doctor/lines.h"
#include "doctor/prefix.h"

namespace fraglab::doctor {

struct Message {
  std::string prefix;          // all that loggers put before the text
  Prefix parts;                // of `prefix`
  std::string text;            // wrapped lines are joined with no space between them
  std::vector<size_t> breaks;  // where in `text`

  std::string_view host() const { return parts.host.In(prefix); }
  std::string_view caller() const { return parts.caller.In(prefix); }
  Stamp When() const { return parts.When(prefix); }
  // Where the line that reaches `place` ends. What follows may be the rest of it, or prose.
  size_t EndOfLine(size_t place) const;
};

using MessageSink = std::function<void(const Message&)>;

// Takes a stream of any length in constant memory.
class MessageReader {
 public:
  static constexpr size_t kMostHosts = 10'000;

  // `unlogged`, if given, gets each line as it came that no logger has put anything before.
  MessageReader(MessageSink sink, LineSink unlogged)
      : sink_(std::move(sink)),
        unlogged_(std::move(unlogged)),
        lines_([this](std::string_view line) { TakeLine(line); }) {}

  void Feed(std::string_view bytes) { lines_.Feed(bytes); }
  void Finish();
  bool saw_prefix() const { return saw_prefix_; }
  bool overlong() const { return lines_.overlong(); }

 private:
  void TakeLine(std::string_view raw);
  bool TakeHeading(std::string_view line);
  bool HasHostLabel(std::string_view line);
  void TakePiece(std::string_view piece, Prefix parts, bool may_continue);
  void Flush();

  MessageSink sink_;
  LineSink unlogged_;
  LineSplitter lines_;
  std::string scratch_;
  Message pending_;
  bool saw_prefix_ = false;
  std::set<std::string, std::less<>> labels_;  // that pdsh has put before bare messages
  std::string heading_;                        // the host of the lines that follow, with a colon
  std::string candidate_;                      // for that
  bool after_rule_ = false;
};

}  // namespace fraglab::doctor
