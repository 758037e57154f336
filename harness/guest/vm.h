// One QEMU process, and whether the guest in it is still alive.
#pragma once

#include <memory>

#include "guest/channel.h"
#include "guest/qemu.h"
#include "util/process.h"

namespace fraglab {

class Vm {
 public:
  // Returns once QEMU is up, while the guest is still booting.
  explicit Vm(const GuestSpec& spec);

  const GuestSpec& spec() const { return spec_; }
  // The agent has opened its port.
  bool Booted() const { return channel_->Greeted() || !spec_.state.empty(); }
  Channel& channel() { return *channel_; }

  // Throws GuestLost. A hung guest is first made to panic, so that its console
  // shows where it was. Any thread may call this.
  void CheckAlive() const;
  // While it is paused, silence is no hang.
  void NotePaused(bool paused);

 private:
  std::string QemuComplaint() const;

  GuestSpec spec_;
  std::atomic<bool> paused_ = false;
  Process qemu_;
  std::unique_ptr<Channel> channel_;
};

}  // namespace fraglab
