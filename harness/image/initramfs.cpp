#include "image/initramfs.h"

#include "image/guest_root.h"
#include "kernel/cache.h"
#include "kernel/tools.h"
#include "util/hash.h"
#include "util/paths.h"
#include "util/text.h"

namespace fraglab {
namespace {

struct Userland {
  RootSpec spec;
  fs::path packages;
  fs::path whole_packages;
  std::string key;
};

Userland UserlandOf(const RootExtras& extras) {
  if (!fs::exists(AgentPath())) {
    throw HarnessError("the guest agent " + AgentPath().string() + " is missing");
  }
  std::vector<std::string> files = {"root.toml"};
  if (!extras.root.empty()) {
    files.push_back("root-" + extras.root + ".toml");
  }
  RootSpec spec;
  Hasher key;
  for (const std::string& file : files) {
    spec = LoadRootSpec(DataDir() / "qemu" / file, spec);
    key.AddFile(DataDir() / "qemu" / file);
  }
  const fs::path packages = DebianPackages(DataDir(), spec.packages);
  std::vector<std::string> named = {"--with-dependencies"};
  named.insert(named.end(), extras.packages.begin(), extras.packages.end());
  const fs::path whole = extras.packages.empty() ? "" : DebianPackages(DataDir(), named);
  return {spec, packages, whole,
          key.Add(packages.filename().native()).Add(whole.filename().native()).Hex()};
}

}  // namespace

std::map<std::string, std::string> GuestPackages(const RootExtras& extras) {
  const Userland userland = UserlandOf(extras);
  std::map<std::string, std::string> versions;
  for (const fs::path& tree : {userland.packages, userland.whole_packages}) {
    const std::string list = tree.empty() ? "" : ReadFile(tree / ".versions");
    const std::vector<std::string_view> words = Words(list);
    for (size_t i = 0; i + 1 < words.size(); i += 2) {
      i == 0 ? versions.emplace("suite", words[0]) : versions.emplace(words[i], words[i + 1]);
    }
  }
  return versions;
}

fs::path BuildInitramfs(const Kernel& kernel, const RootExtras& extras) {
  constexpr size_t kImagesKept = 8;
  const Userland userland = UserlandOf(extras);
  // This program decides what else goes in.
  const fs::path entry = CacheDir() / "images" /
                         Hasher()
                             .AddFile("/proc/self/exe")
                             .AddFile(AgentPath())
                             .Add(kernel.key)
                             .Add(userland.key)
                             .Hex();
  ProduceRecent(entry, kImagesKept, [&](const fs::path& draft) {
    AssembleRoot(userland.spec, Sysroot(userland.packages), kernel.overlay, AgentPath(),
                 userland.whole_packages)
        .Write(draft / "cpio");
  });
  return entry / "cpio";
}

}  // namespace fraglab
