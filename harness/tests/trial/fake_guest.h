// A guest whose agent is a function, in time that passes only when somebody waits.
#pragma once

#include <nlohmann/json.hpp>

#include <list>

#include "guest/guest.h"

namespace fraglab {

class FakeClock : public Clock {
 public:
  Seconds Now() const override { return now_; }
  void Sleep(Seconds time) override {
    now_ += time;
    on_tick(time);
  }

  std::function<void(Seconds passed)> on_tick;

 private:
  Seconds now_{0};
};

class FakeGuest : public Guest {
 public:
  // Gives the reply, or nothing to be asked again at the next Settle.
  using Agent = std::function<std::optional<nlohmann::json>(const nlohmann::json& request,
                                                            const Listener& emit)>;

  FakeGuest(const std::string& name, Clock& clock, Agent agent)
      : Guest(name, clock), time_(clock), agent_(std::move(agent)) {}

  void Settle() {
    jobs_.remove_if([&](Job& job) {
      const std::optional<nlohmann::json> reply =
          agent_(job.request, [&](const nlohmann::json& event) { job.listener(Cbor(event)); });
      if (reply) {
        job.reply.set_value(Cbor(*reply));
      }
      return reply.has_value();
    });
  }

  void Cancel(const Pending& /*pending*/) override {}
  void PlugCable(bool in) override { plugged = in; }

  bool plugged = true;
  bool dead = false;

 private:
  struct Job {
    nlohmann::json request;
    Channel::Listener listener;
    std::promise<std::string> reply;
  };

  static std::string Cbor(const nlohmann::json& value) {
    std::string bytes;
    nlohmann::json::to_cbor(value, bytes);
    return bytes;
  }

  Channel::Job Start(const std::string& request, Channel::Listener listener) override {
    jobs_.push_back({nlohmann::json::from_cbor(request), std::move(listener)});
    Channel::Job job{.reply = jobs_.back().reply.get_future()};
    Settle();
    return job;
  }

  void WaitFor(const Pending& pending, Seconds time) override {
    if (!pending.Done()) {
      time_.Sleep(time);
    }
  }

  void CutPower() override { jobs_.clear(); }

  void CheckAlive() const override {
    if (dead) {
      throw GuestLost("the " + name() + " stopped", true);
    }
  }

  Clock& time_;
  Agent agent_;
  std::list<Job> jobs_;
};

}  // namespace fraglab
