#pragma once

#include "spec/scenario.h"

namespace fraglab {

inline constexpr int kDebugSlowdown = 10;

// The scenario with all its times stretched alike. Under KASAN and lockdep a guest is so slow that
// a soft mount would otherwise time out, and lose data, with no pressure at all.
Scenario ForDebugKernel(Scenario scenario);

}  // namespace fraglab
