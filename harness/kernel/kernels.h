// The kernel stage as the rest of the harness sees it: a request in, built variants out.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "kernel/toolchain.h"
#include "result/run.h"
#include "util/files.h"
#include "util/paths.h"

namespace fraglab {

struct KernelRequest {
  std::string source = "6.12";         // a base's name, a folder, FOLDER@REF or a tarball
  std::optional<fs::path> fix_series;  // replaces patches/BASE/fix
  std::optional<fs::path> against;     // a series that is the baseline in the place of stock
  // A commit of the folder `source`. It is then the stock variant, and the folder as it is now the
  // patched one.
  std::string baseline;
  std::vector<std::string> variants;
  std::vector<fs::path> kconfig;  // fragments to merge last
  bool needs_rig = true;          // else only a base's own source gets the rig series
  bool debug = false;             // add qemu/debug.config
  bool large_folios = false;      // add qemu/large-folios.config
  bool all_modules = true;        // else only those that NFSv3 over IPoIB and our own suites load
  std::vector<std::string> kernel_selftests;  // scripts of the tree's own selftests/net to install
  fs::path data_dir = DataDir();              // holds patches/, qemu/guest.config and the tests

  // This variant or, if it is empty, the one that the user's source and series make. Returns it.
  std::string TakeOnly(const std::string& variant) {
    variants = {!variant.empty() ? variant : fix_series ? "patched" : "stock"};
    return variants[0];
  }
};

// A finished cache entry, which never changes.
struct Kernel {
  std::string variant;
  std::string release;  // as uname -r gives it
  std::string key;      // hash of everything that went into it
  std::vector<std::string> patches;
  fs::path vmlinux;
  // Trees to lay over the guest's root: /lib/modules/RELEASE with the test
  // modules and modules.dep, and /selftests.
  fs::path overlay;
  bool rigged = true;  // it has the rig series
  std::string commit;  // if it was built from a baseline
  VariantRole role = VariantRole::kControl;
  bool may_be_fixed = false;
  std::vector<std::string> patch_ids;  // of the patches after the rig series
  std::string changes;                 // against a --baseline, in words
  size_t rig_patches = 0;              // the first of `patches`
  std::string source;                  // as in the request, with a commit in the place of a ref
  Toolchain toolchain;
};

// The source does not take a series or the config, or does not compile.
class UnfitTree : public Error {
 public:
  explicit UnfitTree(const Error& cause) : Error(cause) {}
};

// Checks every input, and then calls `before_building`. Builds only what the cache lacks.
std::vector<Kernel> BuildKernels(const KernelRequest& request,
                                 const std::function<void()>& before_building = {});

}  // namespace fraglab
