// Puts the kernel's reports together again: a header, a call trace, and perhaps the free lists.
#pragma once

#include <deque>

#include "doctor/headers.h"
#include "doctor/notebook.h"
#include "doctor/zones.h"

namespace fraglab::doctor {

// Takes the messages of one host, or of one task or CPU where the log tells them apart.
class ReportReader {
 public:
  ReportReader(Notebook& notebook, std::string host)
      : notebook_(&notebook), host_(std::move(host)) {}

  void Begin(Header header, const Message& message, uint64_t times);
  // Returns whether it has a frame or is of a dump of memory.
  bool Take(const Message& message);
  void Finish();
  bool idle() const { return !open_ && waiting_.empty(); }

 private:
  struct Report {
    std::optional<Header> header;
    uint64_t times = 1;
    size_t place = 0;  // in the list of failures, which keeps the order of the headers
    Stamp when;
    std::string comm;         // from the line above the trace
    std::string fault;        // the frame that was running
    bool has_rivals = false;  // other headers were waiting when it named its task
    bool tangled = false;     // the trace may be another header's
    Stack stack;
    std::string lines;  // for the excerpt
    std::string ending;

    bool Is(Header::Kind kind) const { return header && header->kind == kind; }
  };

  void TakeComm(std::string_view comm, const Message& message);
  void TakeFault(std::string_view text);
  bool TakeZone(const Message& message);
  void BeginTrace(const Message& message);
  void Keep(const Message& message);
  void Postpone();
  void End();
  void EndAllocation(const Report& report);
  void EndTrace(const Report& report);

  Notebook* notebook_;
  std::string host_;
  Report report_;
  bool open_ = false;
  int quiet_ = 0;  // lines since the last one of the report
  // Headers are printed at once, but traces under a lock, so several headers may come first.
  std::deque<Report> waiting_;

  // Of the free lists that may follow.
  std::optional<int> order_;
  Stamp order_when_;
  std::string cause_;  // its header, unless the excerpt has that already
  // By node and zone, each with its line.
  std::map<std::pair<int, std::string>, std::pair<uint64_t, std::string>> reserves_;
};

}  // namespace fraglab::doctor
