#pragma once

#include "guest/qemu.h"

namespace fraglab {

struct Accelerator {
  std::string name;  // kvm or tcg
  std::string reason;
};

// What `asked` comes to. /dev/kvm can open and still not run a guest, or run it more slowly than
// TCG would, so "auto" boots `machine` with both.
Accelerator ChooseAccelerator(const std::string& asked, const Machine& machine);

}  // namespace fraglab
