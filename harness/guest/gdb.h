#pragma once

#include "guest/qemu_guest.h"

namespace fraglab {

// gdb's commands that load the symbols of the guest's kernel and of the modules that it has now,
// and then attach to it. `overlay` is the kernel's. The other guest runs on, so a soft mount may
// time out.
std::string GdbScript(QemuGuest& guest, const fs::path& overlay);

}  // namespace fraglab
