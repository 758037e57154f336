#include "kernel/kernels.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include "kernel/cache.h"
#include "kernel/overlay.h"
#include "kernel/source.h"
#include "kernel/tools.h"
#include "kernel/variants.h"
#include "kernel/workspace.h"
#include "util/hash.h"
#include "util/progress.h"
#include "util/text.h"

namespace fraglab {
namespace {

// Change it whenever the same inputs would give different entries.
constexpr const char* kRecipe = "1";

// What all variants of a request share.
struct Inputs {
  Config config;
  TestSources tests;
  Store store;
  std::string toolchain;
};

struct Plan {
  std::string variant;
  TreeId tree;
  std::vector<std::string> patches;
  WorkspaceName workspace;
};

void RequirePlainCachePath() {
  const std::string path = fs::canonical(CacheDir());
  std::string character;
  if (RE2::PartialMatch(path, R"re(([\s:;,#$%&*?='"`|<>()\[\]\\]))re", &character)) {
    throw BadInput(
        fmt::format("the kernel's Makefiles cannot work in {}, because of the '{}' in that path: "
                    "point XDG_CACHE_HOME elsewhere",
                    path, character));
  }
}

Plan PlanVariant(const Inputs& inputs, const KernelRequest& request, const Source& source,
                 const Variant& variant) {
  Plan plan{.variant = variant.name, .tree = source.tree};
  const auto apply = [&](const std::string& name, const std::string& only) {
    const fs::path own = request.data_dir / "patches" / source.base / name;
    const fs::path folder = name == kFixSeries ? request.fix_series.value_or(own) : own;
    Series series = ReadSeries(folder);
    std::erase_if(series, [&](const Patch& patch) {
      return patch.path.filename().string().find(only) == std::string::npos;
    });
    if (series.empty()) {
      throw BadInput(
          fmt::format("the {} variant needs a patch with '{}' in its name, and {} has none",
                      variant.name, only, folder.string()));
    }
    plan.tree = inputs.store.Apply(plan.tree, series);
    for (const Patch& patch : series) {
      plan.patches.push_back(patch.path.filename());
    }
  };
  apply(kRigSeries, "");
  const TreeId rig = plan.tree;
  if (!variant.series.empty()) {
    apply(variant.series, variant.only);
  }

  // A change to a shared header rebuilds much of the kernel, and so would each change back.
  // Variants take turns in one workspace only if they change the same ones.
  Hasher member;
  member.Add(inputs.config.Text());
  for (const std::string& file : inputs.store.ChangedFiles(rig, plan.tree)) {
    if (RE2::PartialMatch(file, "^(arch/x86/)?include/")) {
      member.Add(file);
    }
  }
  const std::string toolchain = Hasher().Add(inputs.toolchain).Hex().substr(0, 8);
  plan.workspace = {source.version + "-" + toolchain, member.Hex().substr(0, 8)};
  return plan;
}

Kernel Build(const Inputs& inputs, const Plan& plan) {
  const std::string kernel_key =
      Hasher().Add(kRecipe).Add(plan.tree).Add(inputs.config.Text()).Add(inputs.toolchain).Hex();
  const std::string key = Hasher().Add(kernel_key).Add(inputs.tests.hash()).Hex();
  const fs::path entry = CacheDir() / "kernels" / key;
  const fs::path logs = CacheDir() / "logs" / fmt::format("{}-{:.12}", plan.variant, key);

  Produce(entry, [&](const fs::path& draft) {
    const Workspace workspace(inputs.store, plan.workspace);
    const std::string subject = fmt::format("the {} kernel", plan.variant);
    workspace.Build(plan.tree, inputs.config,
                    Kbuild(workspace.sources(), logs / "kernel.log", subject),
                    "building " + subject);
    const std::string release(
        Trim(ReadFile(workspace.objects() / "include/config/kernel.release")));
    WriteFile(draft / "release", release);
    fs::copy_file(workspace.objects() / "vmlinux", draft / "vmlinux");
    fs::copy_file(workspace.objects() / ".config", draft / "config");

    const Step step("building the tests for " + subject);
    const Kbuild kbuild(workspace.sources(), logs / "tests.log", "the test code for " + subject);
    inputs.tests.Install(workspace, kbuild, release, draft / "overlay");
  });
  return {.variant = plan.variant,
          .release = ReadFile(entry / "release"),
          .key = key,
          .patches = plan.patches,
          .vmlinux = entry / "vmlinux",
          .overlay = entry / "overlay"};
}

std::vector<Kernel> BuildAll(const Inputs& inputs, const KernelRequest& request,
                             const Source& source) {
  std::vector<Plan> plans;
  plans.reserve(request.variants.size());
  for (const std::string& name : request.variants) {
    plans.push_back(PlanVariant(inputs, request, source, FindVariant(name)));
  }
  std::vector<Kernel> kernels;
  kernels.reserve(plans.size());
  for (const Plan& plan : plans) {
    kernels.push_back(Build(inputs, plan));
  }
  return kernels;
}

}  // namespace

std::vector<Kernel> BuildKernels(const KernelRequest& request) {
  // What is quick to check comes before the source, which can take a minute to unpack.
  for (const std::string& name : request.variants) {
    FindVariant(name);
  }
  if (request.fix_series) {
    ReadSeries(*request.fix_series);
  }
  RequireTools();
  RequirePlainCachePath();

  const CacheLock lock;
  Inputs inputs{.config = Config(request.data_dir / "qemu/guest.config"),
                .tests = TestSources(request.data_dir, request.kernel_selftests),
                .store = Store(),
                .toolchain = ToolchainVersion()};
  const Source source = LoadSource(inputs.store, request.source, request.data_dir / "patches");
  if (const fs::path own = request.data_dir / "qemu" / ("guest-" + source.base + ".config");
      fs::exists(own)) {
    inputs.config.Merge(own);
  }
  if (request.debug) {
    inputs.config.Merge(request.data_dir / "qemu/debug.config");
  }
  try {
    return BuildAll(inputs, request, source);
  } catch (const Error& error) {
    if (error.code() == ExitCode::kBadInput) {
      throw UnfitTree(error);
    }
    throw;
  }
}

}  // namespace fraglab
