#include "image/initramfs.h"

#include "image/guest_root.h"
#include "image/image_store.h"
#include "image/packages.h"
#include "util/paths.h"

namespace fraglab {

// Packing is quick, so it is done every time and the image is its own cache key: no input can
// be left out of that.
fs::path BuildInitramfs(const Kernel& kernel, const fs::path& agent, const std::string& extra) {
  if (!fs::exists(agent)) {
    throw RigFailure("the guest agent " + agent.string() + " is missing: run `make`");
  }
  RootSpec spec = LoadRootSpec(DataDir() / "qemu/root.toml");
  if (!extra.empty()) {
    spec = LoadRootSpec(DataDir() / "qemu" / ("root-" + extra + ".toml"), spec);
  }
  const Sysroot packages(UnpackPackages(spec.packages, CacheDir() / "packages"));
  return StoreImage(AssembleRoot(spec, packages, kernel.overlay, agent).Archive(),
                    CacheDir() / "images");
}

}  // namespace fraglab
