#include "agent/port.h"

#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <sys/reboot.h>

#include <array>
#include <cstdio>
#include <thread>

#include "agent/requests.h"
#include "agent/system.h"
#include "util/clock.h"

namespace fraglab {
namespace {

using Kind = Envelope::Kind;
using nlohmann::json;

// Made beforehand, as a new thread needs the memory that a trial may deny. A trial uses up to six.
constexpr size_t kWorkers = 8;
constexpr Seconds kTick(0.1);
constexpr int kTicksABeat = 10;

fs::path FindPort() {
  while (true) {
    for (const fs::path& port : fs::directory_iterator("/sys/class/virtio-ports")) {
      if (fs::exists(port / "name") && ReadFile(port / "name") == "fraglab.agent\n") {
        return "/dev" / port.filename();
      }
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
}

// With no host, QEMU was started by hand: Enter on the console gives a prompt.
void AwaitHost() {
  pollfd console = {.fd = STDIN_FILENO, .events = POLLIN};
  if (::poll(&console, 1, 20) > 0) {
    RunConsoleShell();
    ::reboot(RB_AUTOBOOT);
  }
}

std::string Cbor(const json& value) {
  std::string bytes;
  json::to_cbor(value, bytes);
  return bytes;
}

}  // namespace

Port::Port() : fd_(Open(FindPort(), O_RDWR)) {
  for (; workers_ < kWorkers; ++workers_) {
    std::thread(&Port::Work, this).detach();
  }
  std::thread(&Port::Receive, this).detach();
  std::thread(&Port::Tick, this).detach();
}

void Port::Receive() {
  FrameReader frames(std::bind_front(&Port::Take, this));
  std::array<char, kLargestFrame> buffer;
  while (true) {
    if (const ssize_t n = ::read(fd_.get(), buffer.data(), buffer.size()); n > 0) {
      frames.Feed({buffer.data(), static_cast<size_t>(n)});
    } else {
      AwaitHost();
    }
  }
}

void Port::Take(const Envelope& envelope, std::string message) {
  const std::scoped_lock lock(mutex_);
  if (envelope.kind == Kind::kCancel) {
    if (const auto job = jobs_.find(envelope.job); job != jobs_.end()) {
      job->second.request_stop();
    }
    return;
  }
  jobs_[envelope.job] = {};
  waiting_.emplace_back(envelope.job, std::move(message));
  for (; workers_ < jobs_.size(); ++workers_) {
    std::thread(&Port::Work, this).detach();
  }
  arrived_.notify_one();
}

void Port::Work() {
  // Or each new process would close a copy of the workload's file, and so wait for its writeback.
  if (::unshare(CLONE_FILES) != 0) {
    throw SystemError("cannot give a worker its own descriptors");
  }
  std::unique_lock lock(mutex_);
  while (true) {
    arrived_.wait(lock, [&] { return !waiting_.empty(); });
    const auto [id, request] = std::move(waiting_.front());
    waiting_.pop_front();
    const std::stop_token stop = jobs_.at(id).get_token();
    lock.unlock();
    Answer(id, request, stop);
    lock.lock();
  }
}

void Port::Answer(uint32_t id, const std::string& request, const std::stop_token& stop) {
  const json reply = HandleJob({.request = json::from_cbor(request),
                                .stop = stop,
                                .emit =
                                    [&](const json& event) {
                                      Send({Kind::kEvent, id}, Cbor(event));
                                    },
                                .stream =
                                    [&](std::string_view text) {
                                      const std::scoped_lock lock(mutex_);
                                      streamed_[id].append(text);
                                    }});
  Flush();
  {
    // Before the reply: once the host has that, it may save this guest, and count from 1 again.
    const std::scoped_lock lock(mutex_);
    jobs_.erase(id);
  }
  Send({Kind::kReply, id}, Cbor(reply));
}

void Port::Tick() {
  for (int tick = 0;; tick = (tick + 1) % kTicksABeat) {
    if (tick == 0) {
      Send({Kind::kHeartbeat}, "");
    }
    Flush();
    std::this_thread::sleep_for(kTick);
  }
}

void Port::Flush() {
  const std::scoped_lock in_order(flushing_);
  std::unique_lock lock(mutex_);
  const std::map<uint32_t, std::string> texts = std::exchange(streamed_, {});
  lock.unlock();
  for (const auto& [id, text] : texts) {
    Send({Kind::kEvent, id}, Cbor({{"text", text}}));
  }
}

// A port that cannot be written to shows at the host as silence.
void Port::Send(const Envelope& envelope, std::string_view message) {
  try {
    SendFrames(envelope, message, [&](std::string_view frame) {
      const std::scoped_lock lock(sending_);
      WriteAll(fd_.get(), frame, "the agent's port");
    });
  } catch (const Error& error) {
    std::fprintf(stderr, "agent: %s\n", error.what());
  }
}

}  // namespace fraglab
