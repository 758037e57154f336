#include "guest/accelerator.h"

#include <fmt/format.h>

#include "guest/qemu_guest.h"
#include "util/interrupt.h"
#include "util/paths.h"
#include "util/text.h"

namespace fraglab {
namespace {

// Spares a series of short runs the race, and is too short for one bad race to matter.
constexpr std::chrono::minutes kRemembered(10);
constexpr const char* kSlower = "a guest booted sooner with TCG than with KVM";

class Entrant {
 public:
  Entrant(Machine machine, const std::string& accelerator) {
    machine.accelerator = accelerator;
    Try([&] {
      guest_.emplace(GuestSpec{.name = "probe",
                               .machine = machine,
                               .sockets = scratch_.path(),
                               .console_log = scratch_.path() / "console"});
      return false;
    });
  }

  bool Booted() {
    return Try([&] { return guest_ && guest_->WaitForBoot(Seconds(0.02)); });
  }
  const std::string& failure() const { return failure_; }

 private:
  bool Try(const std::function<bool()>& step) {
    try {
      return step();
    } catch (const Error& error) {
      ThrowIfInterrupted();
      failure_ = Lines(error.what()).at(0);
      guest_.reset();
      return false;
    }
  }

  TempDir scratch_;
  std::optional<QemuGuest> guest_;
  std::string failure_;
};

Accelerator Race(const Machine& machine) {
  Entrant kvm(machine, "kvm");
  Entrant tcg(machine, "tcg");
  while (!kvm.Booted()) {
    if (!kvm.failure().empty()) {
      return {"tcg", "no guest booted with KVM: " + kvm.failure()};
    }
    if (tcg.Booted()) {
      return {"tcg", kSlower};
    }
  }
  return {"kvm", "a guest boots with it"};
}

}  // namespace

Accelerator ChooseAccelerator(const std::string& asked, const Machine& machine) {
  if (asked != "auto") {
    return {asked, "--accel asks for it"};
  }
  if (::access("/dev/kvm", R_OK | W_OK) != 0) {
    return {"tcg", SystemError("cannot use /dev/kvm").what()};
  }
  const std::string boot_id = ReadFile("/proc/sys/kernel/random/boot_id");
  const fs::path memo = CacheDir() / "accelerator";
  if (fs::exists(memo) && ReadFile(memo) == boot_id &&
      fs::file_time_type::clock::now() - fs::last_write_time(memo) < kRemembered) {
    return {"tcg", fmt::format("{}, in the last {} minutes", kSlower, kRemembered.count())};
  }
  Accelerator winner = Race(machine);
  // A failure may be this kernel's, and is found quickly.
  if (winner.reason == kSlower) {
    ReplaceFile(memo, boot_id);
  }
  return winner;
}

}  // namespace fraglab
