#pragma once

#include <atomic>
#include <chrono>
#include <thread>

namespace fraglab {

using Seconds = std::chrono::duration<double>;

class Stopwatch {
 public:
  Seconds Elapsed() const { return std::chrono::steady_clock::now() - start_; }

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

// What waits and schedules go by, so that tests can pass in time of their own.
class Clock {
 public:
  virtual ~Clock() = default;
  virtual Seconds Now() const = 0;
  virtual void Sleep(Seconds time) = 0;
};

class RealClock : public Clock {
 public:
  Seconds Now() const override { return start_.load() + watch_.Elapsed(); }
  void Sleep(Seconds time) override { std::this_thread::sleep_for(time); }
  void Advance(Seconds time) { start_ = start_.load() + time; }

 private:
  std::atomic<Seconds> start_ = Seconds(0);
  Stopwatch watch_;
};

}  // namespace fraglab
