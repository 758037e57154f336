#pragma once

#include "kernel/kernels.h"

namespace fraglab {

// The cached, uncompressed initramfs for `kernel`: the userland of
// qemu/root.toml, the kernel's overlay, and the agent as /init. An `extra` such as "fio" adds
// qemu/root-fio.toml.
fs::path BuildInitramfs(const Kernel& kernel, const std::string& extra = "");

}  // namespace fraglab
