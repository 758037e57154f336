// What happens in a trial. Its record, findings and outcome are all derived from these.
#pragma once

#include <variant>

#include "result/run.h"

namespace fraglab {
namespace event {

// The link and the mount are ready.
struct Up {
  Link link;
  Boot boot;
  std::string mount;
};

// The trial does not test what the scenario says.
struct Unmet {
  std::string text;
};

struct Started {
  uint64_t file_size = 0;
};

// Lines as in a journal of `fraglab write`, one for each call that has returned. A call without a
// line may have happened.
struct Returned {
  std::string text;
};

struct Printed {
  std::string text;
};

struct Exited {
  int status = 0;
};

struct PressureOn {};

struct PressureOff {
  Pressure pressure;
};

struct Injected {
  std::string action;
};

// No progress from `began` until `ended`. One that goes on is told again, with the same `began`.
struct Idle {
  double began = 0;
  double ended = 0;
  bool resumed = false;
};

// What a guest showed while it was idle.
struct Captured {
  std::map<std::string, std::string> state;
};

// The workload, or a step of its check, was given up.
struct Hung {
  std::string text;
};

struct Ended {
  double seconds = 0;  // since the pressure began
};

// The counts are since the guest's start.
struct Sampled {
  Sample sample;
};

// Part of tracefs's text. `offset` turns its times into the trial's.
struct Traced {
  std::string text;
  double offset = 0;
};

struct Counted {
  std::map<std::string, int64_t> growth;
};

struct Verified {
  std::vector<Damage> damage;
};

struct ReadBack {
  ClientView view;
};

// One of the scenario's programs, by its place among them.
struct Playing {
  uint64_t program = 0;
};

struct Played {
  uint64_t calls = 0;
  double seconds = 0;
};

struct Violated {
  Violation violation;
};

// The names of the files that a command left.
struct Collected {
  std::vector<std::string> files;
};

struct KernelReported {
  std::string title;
  std::string signature;
  std::string text;
  bool hung_task = false;
};

// The harness could not go on.
struct Aborted {
  std::string text;
  bool guest_died = false;
};

}  // namespace event

struct Event {
  using What =
      std::variant<event::Up, event::Unmet, event::Started, event::Returned, event::Printed,
                   event::Exited, event::PressureOn, event::PressureOff, event::Injected,
                   event::Idle, event::Captured, event::Hung, event::Ended, event::Sampled,
                   event::Traced, event::Counted, event::Verified, event::ReadBack, event::Playing,
                   event::Played, event::Violated, event::Collected, event::KernelReported,
                   event::Aborted>;

  double time = 0;    // when the host learnt of it
  std::string guest;  // empty if it is about none, or all
  What what;
};

// The events of one type, each beside its payload.
template <typename T>
std::vector<std::pair<const Event*, const T*>> EventsOf(const std::vector<Event>& events) {
  std::vector<std::pair<const Event*, const T*>> found;
  for (const Event& event : events) {
    if (const T* what = std::get_if<T>(&event.what)) {
      found.emplace_back(&event, what);
    }
  }
  return found;
}

}  // namespace fraglab
