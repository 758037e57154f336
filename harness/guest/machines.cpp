#include "guest/machines.h"

#include <fmt/format.h>

#include "kernel/recipe.h"
#include "kernel/tools.h"
#include "util/progress.h"

namespace fraglab {

std::vector<Bootable> PrepareVariants(const MachineOptions& options) {
  CheckRequest(options.kernels);
  RequireTools();
  QemuVersion();
  std::map<std::string, std::string> packages;
  const std::vector<Kernel> kernels = BuildKernels(options.kernels, [&] {
    packages = GuestPackages();
    for (const RootExtras& extra : options.extra_roots) {
      packages.merge(GuestPackages(extra));
    }
  });
  std::vector<Bootable> variants;
  std::optional<Accelerator> accelerator = options.chosen;
  for (const Kernel& kernel : kernels) {
    Machine machine{.vmlinux = kernel.vmlinux,
                    .initramfs = BuildInitramfs(kernel),
                    .debug = options.kernels.debug,
                    .cpus = options.vm.Cpus(options.kernels.debug),
                    .append = options.vm.append};
    if (!accelerator) {
      accelerator = ChooseAccelerator(options.vm.accelerator, machine);
      Say(fmt::format("guests run with {}: {}", accelerator->name, accelerator->reason));
    }
    machine.accelerator = accelerator->name;
    variants.push_back({kernel, machine, *accelerator, packages});
  }
  return variants;
}

}  // namespace fraglab
