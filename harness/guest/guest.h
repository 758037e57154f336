// A guest as trials use it: commands, files and requests to its agent.
// Every wait has a deadline, and ends early on Ctrl-C or when a guest is lost.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include <functional>

#include "guest/vm.h"

namespace fraglab {

// A request that the agent is working on.
struct Pending {
  std::string what;
  std::future<std::string> reply;

  bool Done() const { return reply.wait_for(Seconds(0)) == std::future_status::ready; }
};

class Guest {
 public:
  static constexpr Seconds kUsualLimit{60};

  explicit Guest(const GuestSpec& spec) : vm_(std::in_place, spec) {}

  const GuestSpec& spec() const { return vm_->spec(); }
  const std::string& name() const { return spec().name; }
  // From now on, losing `peer` also ends this guest's waits.
  void Watch(const Guest& peer) { peer_ = &peer; }

  // Polls `ready`. Returns false if `limit` passes first.
  bool WaitUntil(const std::function<bool()>& ready, Seconds limit,
                 Seconds interval = Seconds(0.05)) const;
  void Sleep(Seconds time) const {
    WaitUntil([] { return false; }, time);
  }
  bool WaitForBoot(Seconds limit = Seconds::max());

  // harness/agent/requests.cpp lists the requests. One that fails is a HarnessError.
  Pending Begin(const nlohmann::json& request);
  nlohmann::json Finish(Pending& pending, Seconds limit = kUsualLimit);
  nlohmann::json Call(const nlohmann::json& request, Seconds limit = kUsualLimit);

  Output Capture(const std::vector<std::string>& argv, Seconds limit = kUsualLimit);
  // Returns stdout. A status other than 0 is a HarnessError.
  std::string Run(const std::vector<std::string>& argv, Seconds limit = kUsualLimit);
  std::string Read(const std::string& path);
  void Write(const std::string& path, const std::string& data);
  void Mount(const std::string& type, const std::string& source, const std::string& target,
             const std::string& options = "");
  // On a debug kernel, has kmemleak look for leaks. It reports any on the console.
  void ScanForLeaks();
  // At once, however busy the guest is.
  void PlugCable(bool in) const;
  void Pause(bool paused);
  // A command for QEMU's monitor. Returns what it printed.
  std::string Monitor(const std::string& command) const;
  // Cuts the power, and boots again with the same disk. No other thread may be using either guest.
  void Reset();
  // Gives the console a shell, and returns when that exits.
  void Shell();

 private:
  void CheckRig() const;

  std::optional<Vm> vm_;
  const Guest* peer_ = nullptr;
};

}  // namespace fraglab
