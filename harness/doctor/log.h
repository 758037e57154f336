// Reads a kernel or system log, of one host or of many.
#pragma once

#include "doctor/chronology.h"
#include "doctor/reports.h"

namespace fraglab::doctor {

// Adds one log to `facts`, in memory that does not grow with its length.
class LogReader {
 public:
  explicit LogReader(LogFacts& facts, bool excerpting = true, LineSink unlogged = {});

  void Feed(std::string_view bytes) { messages_.Feed(bytes); }
  // Returns whether it was a log at all.
  bool Finish();
  bool overlong() const { return messages_.overlong(); }

 private:
  // All that spans the lines of one host.
  struct Speaker {
    std::string name;
    BootOrder boot;
    std::vector<std::pair<std::string, ReportReader>> reports;  // by caller, the latest first
    // By the message that would end them.
    std::map<std::string, std::map<Sighting*, Stamp>> outages;
    Message last;  // which syslog may say is repeated
  };

  Speaker& SpeakerOf(const Message& message);
  ReportReader& ReportsOf(Speaker& speaker, std::string_view caller);
  void Take(const Message& message, uint64_t times);
  bool TakeRepeat(const Message& message, Speaker& speaker);
  const Rule* TakeEvent(const Message& message, uint64_t times, Speaker& speaker);
  static void FollowOutage(const std::string& subject, Sighting* begun, const Stamp& now,
                           Speaker& speaker);
  void TakeUnknown(const Message& message, uint64_t times, const Speaker& speaker);
  void Keep(const std::string& kind, const Message& message, uint64_t times, size_t begin,
            size_t end);
  void Restart(Speaker& speaker);

  Notebook notebook_;
  Chronology chronology_;
  MessageReader messages_;
  std::deque<Speaker> speakers_;
  std::unordered_map<std::string_view, Speaker*> by_name_;
  Speaker* latest_ = nullptr;
};

}  // namespace fraglab::doctor
