#include "guest/qemu_guest.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace fraglab {
namespace {

Clock& WallClock() {
  static RealClock clock;
  return clock;
}

}  // namespace

QemuGuest::QemuGuest(const GuestSpec& spec)
    : Guest(spec.name, WallClock()), vm_(std::in_place, spec) {}

bool QemuGuest::WaitForBoot(Seconds limit) {
  return WaitUntil([&] { return vm_->Booted(); }, limit, Seconds(0.01));
}

Channel::Job QemuGuest::Start(const std::string& request, Channel::Listener listener) {
  // A virtio port drops what arrives before the guest has opened it.
  WaitForBoot();
  return vm_->channel().Start(request, std::move(listener));
}

void QemuGuest::ScanForLeaks() {
  if (!vm_->spec().machine.debug) {
    return;
  }
  // kmemleak reports an object once it is 5 s old, and has not changed between two scans. The
  // write fails if kmemleak has turned itself off.
  const std::string control = "/sys/kernel/debug/kmemleak";
  Write(control, "scan");
  Sleep(Seconds(5));
  Write(control, "scan");
  if (const std::string leaks = Read(control); !leaks.empty()) {
    Run({"dd", "if=" + control, "of=/dev/console"});
  }
}

void QemuGuest::PlugCable(bool in) {
  Monitor(in ? "set_link cable on" : "set_link cable off");
}

void QemuGuest::Pause(bool paused) {
  Monitor(paused ? "stop" : "cont");
  vm_->NotePaused(paused);
}

std::string QemuGuest::Monitor(const std::string& command) const {
  const std::optional<std::string> answer = vm_->TellMonitor(command);
  if (!answer) {
    CheckAll();
    throw HarnessError(fmt::format("the monitor of the {}'s QEMU does not answer", name()));
  }
  return *answer;
}

void QemuGuest::Reset() {
  GuestSpec spec = vm_->spec();
  spec.log_goes_on = true;
  spec.state.clear();
  vm_.emplace(spec);
}

void QemuGuest::Shell() {
  Call({{"op", "shell"}}, Seconds::max());
}

}  // namespace fraglab
