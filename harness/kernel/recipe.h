// What goes into each variant of a request: its patched tree and its config.
#pragma once

#include <functional>

#include "kernel/config.h"
#include "kernel/kernels.h"
#include "kernel/store.h"

namespace fraglab {

struct Recipe {
  Kernel kernel;  // as far as it is known before the build
  std::string version;
  Config config;
  TreeId tree;
  std::vector<std::string> changed_files;  // against the stock variant
  bool all_modules = true;
};

// All that can be checked without reading the source, which can take a minute. Throws BadInput.
void CheckRequest(const KernelRequest& request);

// In the order of the request's variants. Throws UnfitTree if a series does not apply.
std::vector<Recipe> RecipesOf(const KernelRequest& request, const Store& store);

// Runs `work`, and throws its BadInput as UnfitTree.
void BlameTree(const std::function<void()>& work);
// For a failure that may be the rig series' doing.
Error OfferEthernet(const Error& error);

}  // namespace fraglab
