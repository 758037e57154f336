#pragma once

#include <fstream>
#include <mutex>

#include "result/events.h"
#include "util/clock.h"
#include "util/files.h"

namespace fraglab {

// Each event is a line of JSON on the host's disk as soon as it is added, so that it outlives the
// guests and this process. Any thread may add one.
class EventLog {
 public:
  // With no path, they are only remembered.
  explicit EventLog(const Clock& clock, fs::path path = {});

  void Add(const std::string& guest, Event::What what);
  std::vector<Event> events() const;
  template <typename T>
  size_t Count() const {
    const std::scoped_lock lock(mutex_);
    return std::ranges::count_if(
        events_, [](const Event& event) { return std::holds_alternative<T>(event.what); });
  }
  // The text of one guest's events of this type, joined.
  template <typename T>
  std::string TextOf(const std::string& guest) const {
    const std::scoped_lock lock(mutex_);
    std::string text;
    for (const auto& [event, what] : EventsOf<T>(events_)) {
      text += event->guest == guest ? what->text : "";
    }
    return text;
  }
  // Writes the file again without the raw trace, which is most of it.
  void DropTrace();

 private:
  const Clock& clock_;
  fs::path path_;
  mutable std::mutex mutex_;
  std::ofstream file_;
  std::vector<Event> events_;
};

}  // namespace fraglab
