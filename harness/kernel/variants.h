// The kernels that a run can compare.
#pragma once

#include "kernel/kernels.h"

namespace fraglab {

// The series that every variant starts from.
inline constexpr const char* kRigSeries = "rig";

struct Variant {
  std::string name;
  VariantRole role = VariantRole::kControl;
  fs::path series;      // applied after the rig series; or empty
  bool shipped = true;  // `series` is a directory of patches/BASE
  std::string only;     // take just the patches whose names contain this
  bool from_baseline =
      false;  // its source is the request's `baseline`, and not the files as they are
  bool may_be_fixed = false;  // as in VariantResult
  std::string stands_for;     // the variant whose expectations it takes over
};

std::vector<std::string> VariantNames();
// All that the request can build, with the roles and series that it gives them.
std::vector<Variant> VariantsOf(const KernelRequest& request);
// Throws BadInput with the nearest name.
Variant FindVariant(const KernelRequest& request, const std::string& name);

}  // namespace fraglab
