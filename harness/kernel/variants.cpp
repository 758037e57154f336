#include "kernel/variants.h"

#include <fmt/format.h>

#include "util/error.h"
#include "util/text.h"

namespace fraglab {
namespace {

const std::vector<Variant>& Variants() {
  static const std::vector<Variant> variants = {
      {"stock"},
      {"patched", kFixSeries},
      {"atomic", "gfp-atomic"},
      {"nofs", kFixSeries, "sunrpc"},
  };
  return variants;
}

}  // namespace

std::vector<std::string> VariantNames() {
  std::vector<std::string> names;
  for (const Variant& variant : Variants()) {
    names.push_back(variant.name);
  }
  return names;
}

const Variant& FindVariant(const std::string& name) {
  for (const Variant& variant : Variants()) {
    if (variant.name == name) {
      return variant;
    }
  }
  const std::vector<std::string> names = VariantNames();
  throw BadInput(fmt::format("unknown variant '{}': did you mean '{}'? The variants are {}", name,
                             Nearest(name, names), fmt::join(names, ", ")));
}

}  // namespace fraglab
