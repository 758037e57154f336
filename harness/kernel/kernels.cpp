#include "kernel/kernels.h"

#include <fmt/format.h>

#include <array>
#include <set>

#include "kernel/cache.h"
#include "kernel/overlay.h"
#include "kernel/recipe.h"
#include "kernel/workspace.h"
#include "util/hash.h"
#include "util/parallel.h"
#include "util/progress.h"
#include "util/regex.h"
#include "util/text.h"

namespace fraglab {
namespace {

// Change it whenever the same inputs would give different entries.
constexpr const char* kLayout = "1";

// Each edit of a tree leaves two more, of some 35 MB.
constexpr size_t kKernelsKept = 32;

// What all variants of a request share.
struct Inputs {
  TestSources tests;
  Store store;
  Toolchain toolchain;
};

// Modules that few scenarios load. Emptied on make's command line, an option keeps its value in
// the headers: vmlinux stays the same, and a later build only adds them.
constexpr std::array kRareModules = {
    "EXT4_FS",          "JBD2",       "FS_MBCACHE",           "VIRTIO_BLK",      "NFS_V4",
    "PNFS_FILE_LAYOUT", "PNFS_BLOCK", "PNFS_FLEXFILE_LAYOUT", "SUNRPC_XPRT_RDMA"};

std::vector<std::string> VariablesOf(const Toolchain& toolchain, const Recipe& recipe) {
  std::vector<std::string> variables = {"CC=ccache " + toolchain.cc};
  if (!toolchain.llvm.empty()) {
    variables.push_back("LLVM=" + toolchain.llvm);
  }
  for (const char* option : kRareModules) {
    if (!recipe.all_modules) {
      variables.push_back(fmt::format("CONFIG_{}=", option));
    }
  }
  return variables;
}

void RequirePlainCachePath() {
  const std::string path = fs::canonical(CacheDir());
  std::string character;
  if (PartialMatch(path, R"re(([\s:;,#$%&*?='"`|<>()\[\]\\]))re", &character)) {
    throw BadInput(
        fmt::format("the kernel's Makefiles cannot work in {}, because of the '{}' in that path: "
                    "point XDG_CACHE_HOME elsewhere",
                    path, character));
  }
}

// A change to a shared header rebuilds much of the kernel, and so would each change back.
// Variants take turns in one workspace only if they change the same ones.
WorkspaceName WorkspaceOf(const Inputs& inputs, const Recipe& recipe) {
  Hasher member;
  member.Add(recipe.config.Text());
  for (const std::string& file : recipe.changed_files) {
    if (PartialMatch(file, "^(arch/x86/)?include/")) {
      member.Add(file);
    }
  }
  const std::string toolchain = Hasher().Add(inputs.toolchain.Key()).Hex().substr(0, 8);
  return {recipe.version + "-" + toolchain, member.Hex().substr(0, 8)};
}

// Returns the release.
std::string Compile(const Workspace& workspace, const Recipe& recipe, const std::string& key,
                    const std::vector<std::string>& variables, const fs::path& log) {
  const std::string subject = fmt::format("the {} kernel", recipe.kernel.variant);
  try {
    workspace.Build(recipe.tree, recipe.config, key,
                    Kbuild(workspace.sources(), log, subject, variables), "building " + subject);
  } catch (const Error& error) {
    const bool in_rxe = PartialMatch(error.what(), R"(sw/rxe/\w+\.[ch]:\d+:\d+: .*error)");
    throw recipe.kernel.rigged && in_rxe ? OfferEthernet(error) : error;
  }
  return std::string(Trim(ReadFile(workspace.objects() / "include/config/kernel.release")));
}

Kernel Build(const Inputs& inputs, const Recipe& recipe) {
  Kernel kernel = recipe.kernel;
  kernel.toolchain = inputs.toolchain;
  const std::vector<std::string> variables = VariablesOf(inputs.toolchain, recipe);
  const std::string kernel_key = Hasher()
                                     .Add(kLayout)
                                     .Add(recipe.tree)
                                     .Add(recipe.config.Text())
                                     .Add(inputs.toolchain.Key())
                                     .Add(ShellWords(variables))
                                     .Hex();
  kernel.key = Hasher().Add(kernel_key).Add(inputs.tests.hash()).Hex();
  const fs::path entry = CacheDir() / "kernels" / kernel.key;
  const fs::path logs = CacheDir() / "logs" / fmt::format("{}-{:.12}", kernel.variant, kernel.key);

  ProduceRecent(entry, kKernelsKept, [&](const fs::path& draft) {
    const Workspace workspace(inputs.store, WorkspaceOf(inputs, recipe));
    const std::string release =
        Compile(workspace, recipe, kernel_key, variables, logs / "kernel.log");
    WriteFile(draft / "release", release);
    fs::copy_file(workspace.objects() / "vmlinux", draft / "vmlinux");
    fs::copy_file(workspace.objects() / ".config", draft / "config");

    const std::string subject = fmt::format("the test code for the {} kernel", kernel.variant);
    const Step step("building " + subject);
    inputs.tests.Install(workspace,
                         Kbuild(workspace.sources(), logs / "tests.log", subject, variables),
                         release, draft / "overlay");
  });
  kernel.release = ReadFile(entry / "release");
  kernel.vmlinux = entry / "vmlinux";
  kernel.overlay = entry / "overlay";
  return kernel;
}

// A rebuild is mostly linking, which takes one core. A new workspace must wait to be copied.
unsigned BuildsAtOnce(const Inputs& inputs, const std::vector<Recipe>& recipes) {
  std::set<fs::path> folders;
  for (const Recipe& recipe : recipes) {
    const fs::path folder = WorkspaceOf(inputs, recipe).Folder();
    if (!fs::exists(folder) || !folders.insert(folder).second) {
      return 1;
    }
  }
  return folders.size();
}

}  // namespace

std::vector<Kernel> BuildKernels(const KernelRequest& request,
                                 const std::function<void()>& before_building) {
  CheckRequest(request);
  RequirePlainCachePath();
  const Toolchain toolchain = Toolchain::FromEnvironment();

  const CacheLock lock;
  const Store store;
  const std::vector<Recipe> recipes = RecipesOf(request, store);
  const Inputs inputs{TestSources(request.data_dir, request.kernel_selftests), store, toolchain};
  if (before_building) {
    before_building();
  }
  std::vector<Kernel> kernels(recipes.size());
  BlameTree([&] {
    RunParallel(
        recipes.size(), [&](size_t i) { kernels[i] = Build(inputs, recipes[i]); },
        BuildsAtOnce(inputs, recipes));
  });
  return kernels;
}

}  // namespace fraglab
