#include "kernel/overlay.h"

#include <fmt/format.h>

#include <future>

#include "kernel/tools.h"
#include "util/hash.h"
#include "util/paths.h"

namespace fraglab {
namespace {

constexpr const char* kSelftests = "tools/testing/selftests";
constexpr const char* kTarget = "net/memfrag";

// gcc whatever builds the kernel, as clang would look for libgcc in the sysroot. Not every gcc
// knows Debian's layout.
std::string GuestCompiler(const fs::path& sysroot) {
  return fmt::format(
      "CC=gcc --sysroot={0} -idirafter {0}/usr/include/{1} -B{0}/usr/lib/{1} -L{0}/usr/lib/{1} "
      "-Wl,-rpath-link,{0}/usr/lib/{1}:{0}/lib/{1}",
      sysroot.string(), "x86_64-linux-gnu");
}

void CopyAfresh(const fs::path& from, const fs::path& to) {
  fs::remove_all(to);
  fs::create_directories(to.parent_path());
  // A copy of a read-only installation is to be built in, and removed.
  Check(Tool({"cp", "--recursive", "--dereference", from, to}));
  Check(Tool({"chmod", "--recursive", "u+w", to}));
}

// Kbuild writes beside an external module's sources, hence the copy.
void InstallModules(const fs::path& sources, const Workspace& workspace, const Kbuild& kbuild,
                    const fs::path& root) {
  CopyAfresh(sources, workspace.scratch());
  const std::string external = "M=" + workspace.scratch().string();
  std::vector<std::string> install = {"INSTALL_MOD_PATH=" + root.string(), "INSTALL_MOD_STRIP=1",
                                      "DEPMOD=true", "modules_install"};
  kbuild.Make({external, "modules"});
  kbuild.Make(install);
  install.push_back(external);
  kbuild.Make(install);
}

void InstallSelftests(const fs::path& sources, const std::string& cc, const Workspace& workspace,
                      const Kbuild& kbuild, const fs::path& root) {
  CopyAfresh(sources, workspace.sources() / kSelftests / kTarget);
  // Without FORCE_TARGETS, the kernel's Makefile can pass over a test that does not compile.
  kbuild.Run({"make", "-C", kSelftests, std::string("TARGETS=") + kTarget, "FORCE_TARGETS=1", cc,
              "INSTALL_PATH=" + (root / "selftests").string(), "install"});
}

// All of selftests/net would take minutes, and libraries that nothing else needs.
void InstallKernelSelftests(const std::vector<std::string>& scripts, const std::string& cc,
                            const Workspace& workspace, const Kbuild& kbuild,
                            const fs::path& root) {
  const fs::path from = workspace.sources() / kSelftests / "net";
  const fs::path to = root / "selftests/net";
  const fs::path list = root / "selftests/kselftest-list.txt";
  kbuild.Make({"headers"});
  fs::copy_file(from / "in_netns.sh", to / "in_netns.sh");
  for (const std::string& script : scripts) {
    const fs::path program = fs::path(script).stem();
    kbuild.Run({"make", "-C", from, "OUTPUT=" + to.string(), cc,
                "KHDR_INCLUDES=-isystem " + (workspace.objects() / "usr/include").string(),
                to / program});
    fs::copy_file(from / script, to / script);
    WriteFile(list, ReadFile(list) + "net:" + script + "\n");
  }
}

}  // namespace

TestSources::TestSources(const fs::path& data_dir, std::vector<std::string> kernel_selftests)
    : copy_(CacheDir()), kernel_selftests_(std::move(kernel_selftests)) {
  for (const char* name : {"Kbuild", "module", "kunit"}) {
    CopyAfresh(data_dir / name, copy_.path() / "modules" / name);
  }
  CopyAfresh(data_dir / "selftests", copy_.path() / "selftests");
  const fs::path sysroot = fs::canonical(DebianPackages(
      data_dir, {"libc6", "libc6-dev", "libibverbs-dev", "libibverbs1", "libnl-3-200",
                 "libnl-route-3-200", "librdmacm-dev", "librdmacm1", "linux-libc-dev"}));
  cc_ = GuestCompiler(sysroot);
  // Not their versions: a suite keeps its ABI, and shards may have fetched on different days.
  Hasher hasher;
  hasher.AddTree(copy_.path());
  for (const std::string& script : kernel_selftests_) {
    hasher.Add(script);
  }
  hash_ = hasher.Hex();
}

void TestSources::Install(const Workspace& workspace, const Kbuild& kbuild,
                          const std::string& release, const fs::path& root) const {
  fs::create_directories(root);
  auto selftests = std::async(std::launch::async, [&] {
    InstallSelftests(copy_.path() / "selftests", cc_, workspace, kbuild, root);
  });
  InstallModules(copy_.path() / "modules", workspace, kbuild, root);
  // Links into the workspace, which mean nothing in a guest.
  for (const char* link : {"build", "source"}) {
    fs::remove(root / "lib/modules" / release / link);
  }
  kbuild.Run({"depmod", "--basedir", root, release});
  selftests.get();
  if (!kernel_selftests_.empty()) {
    InstallKernelSelftests(kernel_selftests_, cc_, workspace, kbuild, root);
  }
}

}  // namespace fraglab
