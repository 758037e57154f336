#include "guest/accelerator.h"

#include "guest/qemu_guest.h"
#include "util/interrupt.h"
#include "util/paths.h"
#include "util/progress.h"

namespace fraglab {
namespace {

// Over twice what TCG needs: a KVM that is slower than this is no use.
constexpr Seconds kProbeLimit(6);

bool Boots(const Machine& machine) {
  const TempDir scratch;
  try {
    return QemuGuest({.name = "probe",
                      .machine = machine,
                      .sockets = scratch.path(),
                      .console_log = scratch.path() / "console"})
        .WaitForBoot(kProbeLimit);
  } catch (const Error&) {
    ThrowIfInterrupted();
    return false;
  }
}

}  // namespace

std::string ProbeAccelerator(Machine machine) {
  if (::access("/dev/kvm", R_OK | W_OK) != 0) {
    return "tcg";
  }
  const std::string boot_id = ReadFile("/proc/sys/kernel/random/boot_id");
  const fs::path memo = CacheDir() / "accelerator";
  if (fs::exists(memo)) {
    if (const std::string known = ReadFile(memo); known.starts_with(boot_id)) {
      return known.substr(boot_id.size());
    }
  }
  Say("trying a boot with KVM");
  machine.accelerator = "kvm";
  std::string answer = Boots(machine) ? "kvm" : "tcg";
  ReplaceFile(memo, boot_id + answer);
  return answer;
}

}  // namespace fraglab
