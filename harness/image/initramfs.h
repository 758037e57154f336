#pragma once

#include <map>
#include <set>

#include "kernel/kernels.h"

namespace fraglab {

// What a scenario adds to qemu/root.toml.
struct RootExtras {
  std::string root;                // "fio" adds qemu/root-fio.toml
  std::set<std::string> packages;  // Debian's, whole and with their dependencies

  auto operator<=>(const RootExtras&) const = default;
};

// Debian's packages for the guests, fetched if need be, as name -> version. "suite" is among the
// names.
std::map<std::string, std::string> GuestPackages(const RootExtras& extras = {});

// The cached, uncompressed initramfs for `kernel`: that userland, the kernel's overlay, and the
// agent as /init.
fs::path BuildInitramfs(const Kernel& kernel, const RootExtras& extras = {});

}  // namespace fraglab
