#include "image/initramfs.h"

#include "image/guest_root.h"
#include "image/packages.h"
#include "kernel/cache.h"
#include "util/hash.h"
#include "util/paths.h"

namespace fraglab {

fs::path BuildInitramfs(const Kernel& kernel, const std::string& extra) {
  constexpr size_t kImagesKept = 8;
  const fs::path agent = AgentPath();
  if (!fs::exists(agent)) {
    throw HarnessError("the guest agent " + agent.string() + " is missing");
  }
  std::vector<std::string> files = {"root.toml"};
  if (!extra.empty()) {
    files.push_back("root-" + extra + ".toml");
  }
  RootSpec spec;
  // This program decides what else goes in.
  Hasher key;
  key.AddFile("/proc/self/exe").AddFile(agent).Add(kernel.key);
  for (const std::string& file : files) {
    spec = LoadRootSpec(DataDir() / "qemu" / file, spec);
    key.AddFile(DataDir() / "qemu" / file);
  }
  const fs::path entry = CacheDir() / "images" / key.Hex();
  ProduceRecent(entry, kImagesKept, [&](const fs::path& draft) {
    const Sysroot packages(UnpackPackages(spec.packages, CacheDir() / "packages"));
    AssembleRoot(spec, packages, kernel.overlay, agent).Write(draft / "cpio");
  });
  return entry / "cpio";
}

}  // namespace fraglab
