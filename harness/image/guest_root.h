#pragma once

#include "image/cpio.h"
#include "image/root_spec.h"
#include "image/sysroot.h"

namespace fraglab {

// Busybox and what `spec` takes from `packages`, then the tree `overlay`, with the libraries that
// any of them links. `init` becomes /init, with the host's loader and libraries in /host.
// `whole_packages` is a tree of more packages, if any.
Cpio AssembleRoot(const RootSpec& spec, const Sysroot& packages, const fs::path& overlay,
                  const fs::path& init, const fs::path& whole_packages = {});

// The loader, as ld.so, and the libraries that one of the host's programs needs, by name.
std::map<std::string, fs::path> HostLibraries(const fs::path& program);

}  // namespace fraglab
