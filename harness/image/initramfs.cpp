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
  std::string key;
};

Userland UserlandOf(const std::string& extra) {
  if (!fs::exists(AgentPath())) {
    throw HarnessError("the guest agent " + AgentPath().string() + " is missing");
  }
  std::vector<std::string> files = {"root.toml"};
  if (!extra.empty()) {
    files.push_back("root-" + extra + ".toml");
  }
  RootSpec spec;
  Hasher key;
  for (const std::string& file : files) {
    spec = LoadRootSpec(DataDir() / "qemu" / file, spec);
    key.AddFile(DataDir() / "qemu" / file);
  }
  const fs::path packages = DebianPackages(DataDir(), spec.packages);
  return {spec, packages, key.Add(packages.filename().native()).Hex()};
}

}  // namespace

std::map<std::string, std::string> GuestPackages(const std::string& extra) {
  const std::string list = ReadFile(UserlandOf(extra).packages / ".versions");
  const std::vector<std::string_view> words = Words(list);
  std::map<std::string, std::string> versions = {{"suite", std::string(words.at(0))}};
  for (size_t i = 2; i + 1 < words.size(); i += 2) {
    versions.emplace(words[i], words[i + 1]);
  }
  return versions;
}

fs::path BuildInitramfs(const Kernel& kernel, const std::string& extra) {
  constexpr size_t kImagesKept = 8;
  const Userland userland = UserlandOf(extra);
  // This program decides what else goes in.
  const fs::path entry = CacheDir() / "images" /
                         Hasher()
                             .AddFile("/proc/self/exe")
                             .AddFile(AgentPath())
                             .Add(kernel.key)
                             .Add(userland.key)
                             .Hex();
  ProduceRecent(entry, kImagesKept, [&](const fs::path& draft) {
    AssembleRoot(userland.spec, Sysroot(userland.packages), kernel.overlay, AgentPath())
        .Write(draft / "cpio");
  });
  return entry / "cpio";
}

}  // namespace fraglab
