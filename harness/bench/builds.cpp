#include <fmt/format.h>

#include <algorithm>
#include <random>
#include <thread>

#include "bench/bench.h"
#include "bench/measure.h"
#include "kernel/kbuild.h"
#include "kernel/kernels.h"
#include "kernel/tools.h"
#include "util/text.h"

namespace fraglab {
namespace {

constexpr size_t kEdits = 3;
constexpr size_t kChecks = 9;

void Unpack(const fs::path& tree) {
  const std::string tarball(Trim(Check({{DataDir() / "scripts/source", KernelRequest().source}})));
  Check(Tool({"tar", "--extract", "--strip-components=1", "--file", tarball}, tree));
}

// As a developer would run it: without ccache, in the tree.
void BareMake(const fs::path& tree, std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(),
                   {"make", "-s", fmt::format("-j{}", std::thread::hardware_concurrency())});
  Check(Tool(arguments, tree));
}

// Never the same twice, so that ccache cannot know it.
void EditOneLine(const fs::path& tree) {
  const fs::path file = tree / "net/ipv4/ip_output.c";
  WriteFile(file, ReadFile(file) + fmt::format("int edit_{};\n", std::random_device()()));
}

}  // namespace

void MeasureColdBuild(const fs::path& reference) {
  const TempDir dir(CacheDir());
  const fs::path cache = CacheDir().parent_path();
  ::setenv("XDG_CACHE_HOME", dir.path().c_str(), 1);
  const double ours = SecondsOf([] { BuildKernels({.variants = {"stock"}}); });
  ::setenv("XDG_CACHE_HOME", cache.c_str(), 1);
  fmt::print("\nfrom the tarball to a stock kernel with its tests: {:.0f} s\n", ours);
  if (reference.empty()) {
    return;
  }
  const TempDir tree(dir.path());
  const double bare = SecondsOf([&] {
    Unpack(tree.path());
    BareMake(tree.path(), {"tinyconfig"});
    Check(Tool({"sh", "scripts/kconfig/merge_config.sh", "-m", ".config", fs::absolute(reference)},
               tree.path()));
    BareMake(tree.path(), {"olddefconfig"});
    BareMake(tree.path(), {"vmlinux", "modules"});
  });
  fmt::print("tar and a bare make of the reference: {:.0f} s; ratio {:.2f}\n", bare, ours / bare);
}

void MeasureCheck() {
  const TempDir tree(CacheDir());
  Unpack(tree.path());
  for (const std::string& source : {KernelRequest().source, tree.path().string()}) {
    const auto check = [&] { BuildKernels({.source = source, .variants = {"stock", "patched"}}); };
    check();
    std::vector<double> seconds(kChecks);
    std::ranges::generate(seconds, [&] { return SecondsOf(check); });
    fmt::print("\nthe kernels of {} are current: {} s\n", source, MedianAndRange(seconds));
  }
}

void MeasureEditLoop() {
  const TempDir dir(CacheDir());
  const TempDir results;
  const fs::path& tree = dir.path();
  Unpack(tree);
  const KernelRequest stock{.source = tree, .variants = {"stock"}};
  const KernelRequest both{.source = tree, .variants = {"stock", "patched"}};
  // The tree's own objects come from ccache, and its make keeps the same compiler command.
  fs::create_directory(tree / kBuildDir);
  const Kernel built = BuildKernels(both).at(0);
  fs::copy_file(built.vmlinux.parent_path() / "config", tree / kBuildDir / ".config");
  const Kbuild own(tree, results.path() / "make.log", "the tree",
                   {"CC=ccache " + built.toolchain.cc, "LLVM=" + built.toolchain.llvm});
  own.Make({"vmlinux", "modules"});

  std::map<std::string, std::vector<double>> figures;
  const auto after_edit = [&](const std::function<void()>& work) {
    EditOneLine(tree);
    return SecondsOf(work);
  };
  const auto verdict = [&](const std::string& trials) {
    CostOf(Fraglab(results.path(), {"run", "sparse-write", "--kernel", tree, "--trials", trials}),
           0);
  };
  for (size_t edit = 0; edit < kEdits; ++edit) {
    const double bare = after_edit([&] { own.Make({"vmlinux", "modules"}); });
    figures["bare make, s"].push_back(bare);
    figures["build of one variant, against it"].push_back(after_edit([&] { BuildKernels(stock); }) /
                                                          bare);
    figures["build of two variants, against it"].push_back(after_edit([&] { BuildKernels(both); }) /
                                                           bare);
    figures["verdict of 1 trial a variant, s"].push_back(after_edit([&] { verdict("1"); }));
    figures["verdict of 5 trials a variant, s"].push_back(after_edit([&] { verdict("5"); }));
  }
  fmt::print("\nafter one edited line of ip_output.c: median (range)\n");
  for (const auto& [title, values] : figures) {
    fmt::print("{:42} {}\n", title, MedianAndRange(values));
  }
}

}  // namespace fraglab
