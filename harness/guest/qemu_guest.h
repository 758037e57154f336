#pragma once

#include <nlohmann/json.hpp>

#include "guest/guest.h"
#include "guest/vm.h"

namespace fraglab {

class QemuGuest : public Guest {
 public:
  explicit QemuGuest(const GuestSpec& spec);

  const GuestSpec& spec() const { return vm_->spec(); }
  bool WaitForBoot(Seconds limit = Seconds::max());
  // On a debug kernel, has kmemleak look for leaks. It reports any on the console.
  void ScanForLeaks();
  void Pause(bool paused);
  // A QMP command. Returns its result, or throws a HarnessError.
  nlohmann::json Monitor(const std::string& command,
                         const nlohmann::json& arguments = nlohmann::json::object()) const;
  // Gives the console a shell, and returns when that exits.
  void Shell();

  void Cancel(const Pending& pending) override { vm_->channel().Cancel(pending.job.id); }
  void PlugCable(bool in) override;

 private:
  Channel::Job Start(const std::string& request, Channel::Listener listener) override;
  void WaitFor(const Pending& pending, Seconds time) override { pending.job.reply.wait_for(time); }
  void CutPower() override;
  void CheckAlive() const override { vm_->CheckAlive(); }

  std::optional<Vm> vm_;
};

}  // namespace fraglab
