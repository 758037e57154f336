// The host's end of the agent's port. A line, each way, is an id and a JSON object.
// Requests may overlap, as a reply carries its request's id. Id 0 is a heartbeat.
#pragma once

#include <atomic>
#include <future>
#include <map>
#include <mutex>
#include <string>
#include <thread>

#include "util/clock.h"
#include "util/files.h"

namespace fraglab {

// An invalid Fd if nothing listens at `path`.
Fd ConnectUnix(const fs::path& path);

class Channel {
 public:
  explicit Channel(Fd socket);
  ~Channel();

  // Sends one JSON object. If the other end is gone, the reply never comes.
  std::future<std::string> Send(const std::string& request);

  bool Greeted() const { return greeted_; }
  bool Closed() const { return closed_; }
  // The time since the agent last said anything. It sends a heartbeat when idle.
  Seconds Silence() const { return age_.Elapsed() - last_heard_.load(); }
  void ForgetSilence() { last_heard_ = age_.Elapsed(); }

 private:
  void Receive();
  void Dispatch(std::string_view line);

  Fd socket_;
  Stopwatch age_;
  std::atomic<Seconds> last_heard_ = Seconds(0);
  std::atomic<bool> greeted_ = false;
  std::atomic<bool> closed_ = false;
  std::mutex send_mutex_;
  std::mutex pending_mutex_;
  std::map<long, std::promise<std::string>> pending_;
  long last_id_ = 0;
  std::jthread receiver_;
};

}  // namespace fraglab
