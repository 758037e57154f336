// The agent's end of the virtio port. util/frames.h describes what passes, which is CBOR.
#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>
#include <stop_token>

#include "util/files.h"
#include "util/frames.h"

namespace fraglab {

class Port {
 public:
  // Starts its threads, which never end.
  Port();

 private:
  [[noreturn]] void Receive();
  [[noreturn]] void Work();
  [[noreturn]] void Tick();
  void Take(const Envelope& envelope, std::string message);
  void Answer(uint32_t id, const std::string& request, const std::stop_token& stop);
  void Flush();
  void Send(const Envelope& envelope, std::string_view message);

  Fd fd_;
  std::mutex sending_;
  std::mutex flushing_;
  std::mutex mutex_;  // for the rest
  std::condition_variable arrived_;
  std::deque<std::pair<uint32_t, std::string>> waiting_;
  std::map<uint32_t, std::stop_source> jobs_;
  std::map<uint32_t, std::string> streamed_;
  size_t workers_ = 0;
};

}  // namespace fraglab
