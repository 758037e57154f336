#pragma once

#include "image/cpio.h"
#include "image/root_spec.h"
#include "image/sysroot.h"

namespace fraglab {

// Busybox and what `spec` takes from `packages`, then the tree `overlay`, with the libraries that
// any of them links. `init` becomes /init, with the host's loader and libraries in /host.
Cpio AssembleRoot(const RootSpec& spec, const Sysroot& packages, const fs::path& overlay,
                  const fs::path& init);

}  // namespace fraglab
