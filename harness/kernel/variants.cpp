#include "kernel/variants.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "util/error.h"
#include "util/text.h"

namespace fraglab {

std::vector<Variant> VariantsOf(const KernelRequest& request) {
  using enum VariantRole;
  if (!request.baseline.empty()) {
    return {{.name = "stock", .role = kBaseline, .from_baseline = true, .may_be_fixed = true},
            {"patched", kCandidate}};
  }
  const fs::path fix = request.fix_series.value_or("fix");
  std::vector<Variant> variants = {
      {"stock", request.against ? kControl : kBaseline},
      {"patched", kCandidate, fix, !request.fix_series},
      {"atomic", kControl, "gfp-atomic"},
      {"nofs", kControl, fix, !request.fix_series, "sunrpc"},
  };
  if (request.against) {
    variants.insert(variants.begin(), {.name = "against",
                                       .role = kBaseline,
                                       .series = *request.against,
                                       .shipped = false,
                                       .may_be_fixed = true,
                                       .stands_for = "stock"});
  }
  return variants;
}

std::vector<std::string> VariantNames() {
  std::vector<std::string> names;
  for (const Variant& variant : VariantsOf({.against = "", .data_dir = ""})) {
    names.push_back(variant.name);
  }
  return names;
}

Variant FindVariant(const KernelRequest& request, const std::string& name) {
  for (const Variant& variant : VariantsOf(request)) {
    if (variant.name == name) {
      return variant;
    }
  }
  const std::vector<std::string> names = VariantNames();
  Require(std::ranges::count(names, name) > 0,
          fmt::format("unknown variant '{}': the variants are {}{}", name, fmt::join(names, ", "),
                      DidYouMean(name, names)));
  throw BadInput(
      request.baseline.empty()
          ? fmt::format("the variant '{}' needs --against", name)
          : fmt::format("--baseline has no variant '{}': give --variant stock --variant patched",
                        name));
}

}  // namespace fraglab
