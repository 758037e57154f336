#include "doctor/reports.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <utility>

#include "util/regex.h"
#include "util/text.h"

namespace fraglab::doctor {
namespace {

constexpr size_t kNone = std::string_view::npos;
// A dump of registers may stand within a report, and any number of other programs' lines.
constexpr int kMostQuietLines = 20;
constexpr int kMostQuietLinesOfAnOops = 60;
constexpr size_t kMostWaiting = 8;
constexpr size_t kMostZones = 64;
// Of one report on a slow serial console.
constexpr double kLongestReportSeconds = 30;

bool AreOfOneReport(const Stamp& header, const Stamp& line) {
  const double gap = Gap(header, line).value_or(0);
  return gap > -1.5 && gap < kLongestReportSeconds;
}

// Either may have lost a space, or kept a piece of an unknown prefix.
bool SameTask(std::string_view one, std::string_view other) {
  return one == other || Squeezed(one).find(Squeezed(other)) != kNone ||
         Squeezed(other).find(Squeezed(one)) != kNone;
}

bool IsARegister(std::string_view text) {
  return std::ranges::any_of(std::array{"RIP", "EIP", "IP:", "NIP", "pc :", "PC is", "lr :", "LR "},
                             [&](const char* name) { return text.starts_with(name); });
}

// One with no header starts at a frame, at the line that names its task, or at a zone.
[[gnu::flatten]] bool MayStartAReport(std::string_view text) {
  return text.find('+') != kNone || text.find('<') != kNone || text.starts_with('N') ||
         text.starts_with('D') || text.find("PID: ") != kNone || text.find("Pid: ") != kNone;
}

std::string Describe(const AllocationFailure& failure) {
  return fmt::format("{}order {}{}{}{}{}", failure.comm.empty() ? "" : failure.comm + ": ",
                     failure.order ? std::to_string(*failure.order) : "unknown",
                     failure.flags.empty() ? "" : ", ", failure.flags,
                     failure.caller.empty() ? "" : ", in ", failure.caller);
}

// Less the scheduler's, which every wait has.
std::string FirstFrames(std::string_view frames) {
  std::vector<std::string_view> words = Words(frames);
  std::erase_if(words, [](std::string_view frame) {
    return frame.find("schedule") != kNone || frame.find("switch_to") != kNone;
  });
  words.resize(std::min<size_t>(words.size(), 8));
  return fmt::format("{}", fmt::join(words, " < "));
}

}  // namespace

void ReportReader::Begin(Header header, const Message& message, uint64_t times) {
  notebook_->recognised = true;
  const bool no_frames = report_.stack.empty();
  // The detector's line is followed by the task's own.
  if (no_frames && report_.Is(Header::kHung) && message.text.starts_with("task:") &&
      report_.header->line.starts_with("INFO")) {
    return;
  }
  order_ = header.failure.order;
  order_when_ = message.When();
  reserves_.clear();
  cause_.clear();
  Report report{std::move(header), times, notebook_->facts.failures.size(), order_when_};
  if (report.Is(Header::kAllocation)) {
    std::vector<AllocationFailure>& failures = notebook_->facts.failures;
    report.header->failure.host = host_;
    failures.resize(std::min(failures.size() + times, LogFacts::kMostListed));
  }
  const bool beside = no_frames && report_.Is(Header::kAllocation) &&
                      report.Is(Header::kAllocation) && AreOfOneReport(report_.when, report.when);
  // Once a report has named its task, the next frames are its own.
  std::optional<Report> under_way;
  if (beside && !report_.comm.empty()) {
    under_way = std::move(report_);
  } else if (beside) {
    Postpone();
  } else {
    End();
  }
  report_ = std::move(report);
  open_ = true;
  quiet_ = 0;
  Keep(message);
  Excerpt::AddRepeats(message, times, report_.lines);
  if (under_way) {
    Postpone();
    report_ = std::move(*under_way);
  } else if (report_.Is(Header::kAllocation)) {
    // A logger may have made one line of the whole report.
    report_.stack.AddLine(message.text);
  } else {
    TakeFault(message.text);
    cause_ = report_.lines;
  }
}

bool ReportReader::Take(const Message& message) {
  const std::string_view text = message.text;
  if (idle() && !MayStartAReport(text)) {
    return false;
  }
  if (text.starts_with("Node ") || text.starts_with("Normal") || text.starts_with("DMA")) {
    return TakeZone(message);
  }
  // Each search starts with a rare letter, which keeps it quick.
  if (const size_t at = text.find("omm: ", std::min(text.find("PID: "), text.find("Pid: ")));
      at != kNone) {
    const std::string_view rest = text.substr(at + 5);
    const size_t end = std::min({rest.find(" Not "), rest.find(" Tainted"), rest.find(" Kdump")});
    TakeComm(rest.substr(0, end == kNone ? rest.find(' ') : end).substr(0, 32), message);
  } else if (text.starts_with("---[ end")) {
    Finish();
  } else if (!report_.stack.empty() &&
             ((report_.stack.decided() && text.starts_with("dump_stack")) ||
              text.find("Call Trace:") != kNone || text.ends_with("Call trace:") ||
              text.starts_with("Mem-") || text.starts_with("</TASK>"))) {
    End();
  } else if (report_.header && report_.stack.empty() && IsARegister(text)) {
    TakeFault(text);
    Keep(message);
    return true;
  }
  if (report_.stack.empty() && (report_.header || !waiting_.empty()) && text.find('+') != kNone) {
    BeginTrace(message);
  }
  const bool has_frame = report_.stack.AddLine(text);
  if (has_frame || (open_ && (text == "<IRQ>" || text == "</IRQ>" || text == "<EOI>"))) {
    Keep(message);
  }
  if (has_frame) {
    notebook_->recognised = notebook_->recognised || text.find("/0x") != kNone;
    open_ = true;
    quiet_ = 0;
  } else if (!idle() && text.find("]: ") == kNone &&
             ++quiet_ > (report_.header && report_.stack.empty() && !report_.Is(Header::kAllocation)
                             ? kMostQuietLinesOfAnOops
                             : kMostQuietLines)) {
    Finish();
  }
  return has_frame;
}

void ReportReader::Finish() {
  End();
  for (const Report& report : waiting_) {
    EndAllocation(report);
  }
  waiting_.clear();
}

// The line above a trace says whose it is.
void ReportReader::TakeComm(std::string_view comm, const Message& message) {
  const auto fits = [&](const Report& report) {
    return report.comm.empty() && SameTask(report.header->failure.comm, comm) &&
           AreOfOneReport(report.when, message.When());
  };
  if (!report_.stack.empty()) {
    End();
  }
  if (!report_.header || (report_.Is(Header::kAllocation) && !fits(report_))) {
    Report own;
    if (const auto found = std::ranges::find_if(waiting_, fits); found != waiting_.end()) {
      own = std::move(*found);
      waiting_.erase(found);
    }
    // Two that have both named their tasks print their frames together.
    own.tangled = report_.has_rivals && own.header;
    report_.tangled = report_.tangled || own.tangled;
    if (report_.header && (report_.comm.empty() || own.tangled)) {
      Postpone();
    } else {
      End();
    }
    report_ = std::move(own);
  }
  report_.has_rivals = !waiting_.empty();
  report_.comm = comm;
  open_ = true;
  Keep(message);
}

void ReportReader::TakeFault(std::string_view text) {
  static const RE2 frame(R"((\w+)[\w.]*\+0x\w+/0x\w+(?: (\[\w+\]))?)");
  if (std::string name, module;
      report_.fault.empty() && PartialMatch(text, frame, &name, &module)) {
    report_.fault = name.substr(0, kLongestQuote) + module.substr(0, kLongestQuote) + " ";
  }
}

bool ReportReader::TakeZone(const Message& message) {
  std::string lines;
  if (notebook_->excerpting) {
    Excerpt::AddToReport(message, lines);
  }
  if (const std::optional<Zone> marks = ReadWatermarks(message.text)) {
    if (reserves_.size() < kMostZones) {
      reserves_[{marks->node, marks->name}] = {marks->reserve.value_or(0), lines};
    }
    return true;
  }
  std::optional<Zone> zone = ReadFreeLists(message.text);
  if (!zone) {
    return false;
  }
  Finish();
  notebook_->recognised = true;
  if (const auto marks = reserves_.find({zone->node, zone->name}); marks != reserves_.end()) {
    zone->reserve = marks->second.first;
    lines.insert(0, marks->second.second);
  }
  const bool failed = order_ && AreOfOneReport(order_when_, message.When());
  // With no failure, DMA32 is only what Normal falls back on.
  if (zone->ServesSkbs() &&
      (failed || zone->name != "DMA32" || !reserves_.contains({zone->node, "Normal"}))) {
    notebook_->NoteReport(Reads::kZone, zone->Shortage(failed ? *order_ : kCostlyOrder + 1), host_,
                          1, cause_ + lines, [&] { return zone->Quote(); });
  }
  return true;
}

// At its first frame.
void ReportReader::BeginTrace(const Message& message) {
  if (report_.header && !AreOfOneReport(report_.when, message.When())) {
    End();
  }
  if (const auto found = std::ranges::find_if(waiting_, &Report::tangled);
      !report_.header && found != waiting_.end()) {
    report_ = std::move(*found);
    waiting_.erase(found);
  }
}

void ReportReader::Keep(const Message& message) {
  if (notebook_->excerpting) {
    if (report_.ending.empty()) {
      Excerpt::AddToReport({message.prefix, message.parts, "---[ end of excerpt ]---", {0}},
                           report_.ending);
    }
    Excerpt::AddToReport(message, report_.lines);
  }
}

void ReportReader::Postpone() {
  waiting_.push_back(std::exchange(report_, {}));
  if (waiting_.size() > kMostWaiting) {
    EndAllocation(waiting_.front());
    waiting_.pop_front();
  }
}

void ReportReader::End() {
  if (report_.Is(Header::kAllocation) && report_.stack.IsOfAnotherReport()) {
    Report header = report_;
    header.stack = {};
    EndAllocation(header);
    report_.header.reset();
  }
  if (report_.header ? report_.Is(Header::kAllocation) : report_.stack.IsOfAnAllocation()) {
    EndAllocation(report_);
  } else if (report_.header ? !report_.Is(Header::kOther) : report_.stack.IsOfAWait()) {
    EndTrace(report_);
  }
  report_ = {};
  open_ = false;
  quiet_ = 0;
}

void ReportReader::EndAllocation(const Report& report) {
  AllocationFailure failure = report.header ? report.header->failure
                                            : AllocationFailure{.comm = report.comm, .host = host_};
  std::vector<AllocationFailure>& failures = notebook_->facts.failures;
  const auto note = [&](size_t place, uint64_t times, const Stack& stack) {
    // A single page fails only when memory is gone, whoever asks.
    failure.path =
        failure.order == 0 && stack.path() != Path::kReceive ? Path::kOther : stack.path();
    // Whether some driver can have a huge block is no concern of NFS.
    if (failure.path == Path::kOther && order_ == failure.order) {
      order_ = std::min(order_, std::optional(kCostlyOrder + 1));
    }
    failure.caller = stack.caller();
    failure.in_interrupt = stack.in_interrupt();
    for (size_t i = place; i < std::min(place + times, failures.size()); ++i) {
      failures[i] = failure;
    }
    notebook_->NoteReport(Reads::kAllocation,
                          fmt::format("{} {} {}: {}", Name(failure.path),
                                      failure.order.value_or(-1), failure.caller, stack.frames()),
                          host_, times, &stack == &report.stack ? report.lines + report.ending : "",
                          [&] { return Describe(failure); });
  };
  if (!report.header) {
    const size_t place = failures.size();
    failures.resize(std::min(place + 1, LogFacts::kMostListed));
    note(place, 1, report.stack);
    return;
  }
  if (report.times > 1) {
    note(report.place, report.times - 1, {});
  }
  if (report.tangled && !report.stack.empty()) {
    failure = {.host = host_};
  }
  note(report.place + report.times - 1, 1, report.stack);
}

void ReportReader::EndTrace(const Report& report) {
  constexpr std::array kKinds = {"hung", "warning", "oops", "lockup"};
  const Header header = report.header.value_or(Header{Header::kHung, {}, "a task waits"});
  std::string task = header.failure.comm.empty() ? report.comm : header.failure.comm;
  std::ranges::replace(task, ' ', '_');
  const std::string frames = report.fault + report.stack.frames();
  static const RE2 place(R"( at (?:\S*/)?((?:fs|net|drivers)/\S+))");
  std::string file;
  PartialMatch(header.line, place, &file);
  notebook_->NoteReport(
      Reads::kTrace,
      fmt::format("{} {}: {}", kKinds.at(header.kind), task.empty() ? "?" : task, frames + file),
      host_, report.times, report.lines + report.ending,
      [&] { return header.line + (frames.empty() ? "" : " in " + FirstFrames(frames)); });
}

}  // namespace fraglab::doctor
