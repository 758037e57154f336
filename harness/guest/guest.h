// A guest as trials use it: commands, files and jobs of its agent.
// Every wait has a deadline, and ends early on Ctrl-C or when a guest is lost.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include <functional>

#include "guest/channel.h"
#include "util/process.h"

namespace fraglab {

// A guest stopped or hung. Its console tells whether the kernel is to blame.
class GuestLost : public Error {
 public:
  GuestLost(const std::string& message, bool by_itself)
      : Error(ExitCode::kHarnessError, message), by_itself_(by_itself) {}
  // Not because QEMU failed or was killed.
  bool by_itself() const { return by_itself_; }

 private:
  bool by_itself_;
};

// A job that the agent is working on.
struct Pending {
  std::string what;
  Channel::Job job;

  bool Done() const { return job.reply.wait_for(Seconds(0)) == std::future_status::ready; }
};

// QemuGuest is the real one, and tests have a fake.
class Guest {
 public:
  using Listener = std::function<void(const nlohmann::json& event)>;

  static constexpr Seconds kUsualLimit{60};

  Guest(std::string name, Clock& clock) : name_(std::move(name)), clock_(clock) {}
  virtual ~Guest() = default;

  const std::string& name() const { return name_; }
  // From now on, losing `peer` also ends this guest's waits.
  void Watch(const Guest& peer) { peers_.push_back(&peer); }

  // Polls `ready`. Returns false if `limit` passes first.
  bool WaitUntil(const std::function<bool()>& ready, Seconds limit,
                 Seconds interval = Seconds(0.05)) const;
  void Sleep(Seconds time) const {
    WaitUntil([] { return false; }, time);
  }

  // harness/agent/requests.cpp lists the requests. One that fails is a HarnessError.
  Pending Begin(const nlohmann::json& request, const Listener& listener = {});
  // Returns false if `limit` passes before the reply comes.
  bool Await(const Pending& pending, Seconds limit);
  nlohmann::json Finish(Pending& pending, Seconds limit = kUsualLimit);
  nlohmann::json Call(const nlohmann::json& request, Seconds limit = kUsualLimit);

  Output Capture(const std::vector<std::string>& argv, Seconds limit = kUsualLimit);
  // Returns stdout. A status other than 0 is a HarnessError.
  std::string Run(const std::vector<std::string>& argv, Seconds limit = kUsualLimit);
  // The same in two steps.
  Pending BeginRun(const std::vector<std::string>& argv);
  std::string FinishRun(Pending& pending, Seconds limit = kUsualLimit);
  std::string Read(const std::string& path);
  void Write(const std::string& path, const std::string& data);
  void Mount(const std::string& type, const std::string& source, const std::string& target,
             const std::string& options = "");

  // The job still replies.
  virtual void Cancel(const Pending& pending) = 0;
  // At once, however busy the guest is.
  virtual void PlugCable(bool in) = 0;
  // Cuts the power, and boots again with the same disk. No other thread may be using any guest.
  // The jobs that it had are not to be touched again.
  void Reset() {
    ++resets_;
    CutPower();
  }
  unsigned resets() const { return resets_; }

 protected:
  void CheckAll() const;

 private:
  // Requests, events and replies are CBOR.
  virtual Channel::Job Start(const std::string& request, Channel::Listener listener) = 0;
  // Lets up to `time` pass, or less if the reply comes.
  virtual void WaitFor(const Pending& pending, Seconds time) = 0;
  virtual void CutPower() = 0;
  // Throws GuestLost.
  virtual void CheckAlive() const = 0;

  std::string name_;
  Clock& clock_;
  std::vector<const Guest*> peers_;
  unsigned resets_ = 0;
};

}  // namespace fraglab
