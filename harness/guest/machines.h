#pragma once

#include <map>
#include <set>

#include "guest/accelerator.h"
#include "image/initramfs.h"

namespace fraglab {

struct MachineOptions {
  KernelRequest kernels;
  VmOptions vm;
  std::set<RootExtras> extra_roots;   // whose packages will be needed
  std::optional<Accelerator> chosen;  // for an earlier kernel of the run
};

struct Bootable {
  Kernel kernel;
  Machine machine;
  Accelerator accelerator;
  std::map<std::string, std::string> packages;  // as GuestPackages gives them
};

// From the user's options to guests that are ready to boot, building what the cache lacks.
std::vector<Bootable> PrepareVariants(const MachineOptions& options);

}  // namespace fraglab
