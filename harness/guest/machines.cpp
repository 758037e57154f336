#include "guest/machines.h"

#include "guest/accelerator.h"
#include "image/initramfs.h"

namespace fraglab {

std::vector<Bootable> PrepareVariants(const MachineOptions& options) {
  // Before the kernels, so that nobody waits for a build only to learn this.
  QemuVersion();
  std::vector<Bootable> variants;
  std::string accelerator = options.accelerator;
  for (const Kernel& kernel : BuildKernels(options.kernels)) {
    Machine machine{.vmlinux = kernel.vmlinux,
                    .initramfs = BuildInitramfs(kernel),
                    .debug = options.kernels.debug};
    if (accelerator == "auto") {
      accelerator = ProbeAccelerator(machine);
    }
    machine.accelerator = accelerator;
    variants.push_back({kernel, machine});
  }
  return variants;
}

}  // namespace fraglab
