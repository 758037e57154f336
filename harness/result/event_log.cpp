#include "result/event_log.h"

#include "result/encode.h"

namespace fraglab {
namespace {

// Each event's name, and its keys.
struct EventEncoder {
  using Line = nlohmann::ordered_json;

  Line operator()(const event::Up& e) const {
    return {
        {"event", "up"}, {"link", Encode(e.link)}, {"boot", Encode(e.boot)}, {"mount", e.mount}};
  }
  Line operator()(const event::Unmet& e) const { return {{"event", "unmet"}, {"text", e.text}}; }
  Line operator()(const event::Started& e) const {
    return {{"event", "started"}, {"file_size", e.file_size}};
  }
  Line operator()(const event::Returned& e) const {
    return {{"event", "returned"}, {"text", e.text}};
  }
  Line operator()(const event::Printed& e) const {
    return {{"event", "printed"}, {"text", e.text}};
  }
  Line operator()(const event::Exited& e) const {
    return {{"event", "exited"}, {"status", e.status}};
  }
  Line operator()(const event::PressureOn& /*e*/) const { return {{"event", "pressure-on"}}; }
  Line operator()(const event::PressureOff& e) const {
    return {{"event", "pressure-off"}, {"pressure", Encode(e.pressure)}};
  }
  Line operator()(const event::Injected& e) const {
    return {{"event", "fault"}, {"action", e.action}};
  }
  Line operator()(const event::Idle& e) const {
    return {{"event", "idle"}, {"began", e.began}, {"ended", e.ended}, {"resumed", e.resumed}};
  }
  Line operator()(const event::Captured& e) const {
    return {{"event", "captured"}, {"state", Encode(e.state)}};
  }
  Line operator()(const event::Hung& e) const { return {{"event", "hung"}, {"text", e.text}}; }
  Line operator()(const event::Ended& e) const {
    return {{"event", "ended"}, {"seconds", e.seconds}};
  }
  Line operator()(const event::Sampled& e) const {
    return {{"event", "sample"}, {"sample", Encode(e.sample)}};
  }
  Line operator()(const event::Traced& e) const {
    return {{"event", "trace"}, {"text", e.text}, {"offset", e.offset}};
  }
  Line operator()(const event::Counted& e) const {
    return {{"event", "counters"}, {"growth", Encode(e.growth)}};
  }
  Line operator()(const event::Verified& e) const {
    return {{"event", "verified"}, {"damage", Encode(e.damage)}};
  }
  Line operator()(const event::ReadBack& e) const {
    return {{"event", "read-back"}, {"view", Encode(e.view)}};
  }
  Line operator()(const event::Playing& e) const {
    return {{"event", "playing"}, {"program", e.program}};
  }
  Line operator()(const event::Played& e) const {
    return {{"event", "played"}, {"calls", e.calls}, {"seconds", e.seconds}};
  }
  Line operator()(const event::Violated& e) const {
    return {{"event", "violated"}, {"violation", Encode(e.violation)}};
  }
  Line operator()(const event::Collected& e) const {
    return {{"event", "collected"}, {"files", e.files}};
  }
  Line operator()(const event::KernelReported& e) const {
    return {{"event", "kernel-report"}, {"signature", e.signature}, {"text", e.text}};
  }
  Line operator()(const event::Aborted& e) const {
    return {{"event", "aborted"}, {"text", e.text}, {"guest_died", e.guest_died}};
  }
};

std::string LineOf(const Event& event) {
  nlohmann::ordered_json line = {{"time", std::round(1e3 * event.time) / 1e3},
                                 {"guest", event.guest}};
  line.update(std::visit(EventEncoder(), event.what));
  return line.dump(-1, ' ', false, nlohmann::ordered_json::error_handler_t::replace) + "\n";
}

}  // namespace

EventLog::EventLog(const Clock& clock, fs::path path) : clock_(clock), path_(std::move(path)) {
  if (!path_.empty()) {
    WriteFile(path_, "");
    file_.open(path_, std::ios::app);
  }
}

// A full disk is found when the trial's record is written.
void EventLog::Add(const std::string& guest, Event::What what) {
  const std::scoped_lock lock(mutex_);
  events_.push_back({clock_.Now().count(), guest, std::move(what)});
  file_ << LineOf(events_.back()) << std::flush;
}

std::vector<Event> EventLog::events() const {
  const std::scoped_lock lock(mutex_);
  return events_;
}

void EventLog::DropTrace() {
  const std::scoped_lock lock(mutex_);
  std::string text;
  for (const Event& event : events_) {
    text += std::holds_alternative<event::Traced>(event.what) ? "" : LineOf(event);
  }
  ReplaceFile(path_, text);
  file_ = std::ofstream(path_, std::ios::app);
}

}  // namespace fraglab
