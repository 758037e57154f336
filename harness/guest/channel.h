// The host's end of the agent's port. Jobs may overlap, and their messages are util/frames.h's.
#pragma once

#include <atomic>
#include <future>
#include <map>
#include <mutex>
#include <string>
#include <thread>

#include "util/clock.h"
#include "util/files.h"
#include "util/frames.h"

namespace fraglab {

// An invalid Fd if nothing listens at `path`.
Fd ConnectUnix(const fs::path& path);

class Channel {
 public:
  using Listener = std::function<void(const std::string& event)>;

  struct Job {
    uint32_t id = 0;
    std::future<std::string> reply;
  };

  explicit Channel(Fd socket);
  ~Channel();

  // `listener` is called on the channel's own thread, and what it throws takes the reply's place.
  // If the other end is gone, the reply never comes.
  Job Start(const std::string& request, Listener listener = {});
  void Cancel(uint32_t job);

  bool Greeted() const { return greeted_; }
  bool Closed() const { return closed_; }
  // The time since the agent last said anything. It sends a heartbeat when idle.
  Seconds Silence() const { return age_.Elapsed() - last_heard_.load(); }
  void ForgetSilence() { last_heard_ = age_.Elapsed(); }

 private:
  struct Waiter {
    Listener listener;
    std::promise<std::string> reply;
  };

  void Send(const Envelope& envelope, const std::string& message);
  void Receive();
  void Dispatch(const Envelope& envelope, std::string message);

  Fd socket_;
  Stopwatch age_;
  std::atomic<Seconds> last_heard_ = Seconds(0);
  std::atomic<bool> greeted_ = false;
  std::atomic<bool> closed_ = false;
  std::mutex send_mutex_;
  std::mutex waiters_mutex_;
  std::map<uint32_t, Waiter> waiters_;
  std::atomic<uint32_t> last_id_ = 0;
  std::jthread receiver_;
};

}  // namespace fraglab
