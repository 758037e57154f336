#pragma once

#include <map>

#include "kernel/kernels.h"

namespace fraglab {

// Debian's packages for qemu/root.toml, fetched if need be, as name -> version. "suite" is among
// the names. An `extra` such as "fio" adds qemu/root-fio.toml.
std::map<std::string, std::string> GuestPackages(const std::string& extra = "");

// The cached, uncompressed initramfs for `kernel`: that userland, the kernel's overlay, and the
// agent as /init.
fs::path BuildInitramfs(const Kernel& kernel, const std::string& extra = "");

}  // namespace fraglab
