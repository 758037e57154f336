// The frames of a call trace, and for a failed allocation whose it was.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace fraglab::doctor {

enum class Path { kSend, kReceive, kOther, kUnknown };

std::string_view Name(Path path);

// Takes the lines of one trace, innermost first.
class Stack {
 public:
  static constexpr size_t kMostFrames = 64;

  // Returns whether the line has a frame.
  bool AddLine(std::string_view text);

  Path path() const;
  // The frame that gave the path.
  const std::string& caller() const { return Trusted().caller; }
  // It begins in the allocator, and is not the OOM killer's.
  bool IsOfAnAllocation() const { return Trusted().in_allocator && !Trusted().oom; }
  // It begins in the scheduler, or where /proc/PID/stack does.
  bool IsOfAWait() const { return Trusted().waits; }
  bool IsOfAnotherReport() const { return Trusted().waits || Trusted().oom; }
  // The first kMostFrames, each as "name " or "name[module] ".
  const std::string& frames() const { return Trusted().frames; }
  bool decided() const { return Trusted().path.has_value(); }
  bool in_interrupt() const { return in_interrupt_; }
  bool empty() const { return frames_ == 0; }

 private:
  struct Walk {
    bool begun = false;  // past the code that prints the trace
    bool in_allocator = false;
    bool left_allocator = false;
    bool oom = false;
    bool waits = false;
    bool by_socket = false;
    std::optional<Path> path;
    std::string caller;
    std::string frames;
    size_t listed = 0;

    void Add(std::string_view function, std::string_view module);
  };

  void AddFrame(std::string_view before, std::string_view function, std::string_view after);
  // Frames with '?' are stale, except on kernels that mark all so.
  const Walk& Trusted() const { return sure_.begun ? sure_ : all_; }

  Walk sure_;
  Walk all_;
  size_t frames_ = 0;
  bool in_interrupt_ = false;
  bool past_interrupt_ = false;
};

}  // namespace fraglab::doctor
