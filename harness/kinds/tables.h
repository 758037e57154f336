// Every kind that a scenario can name.
#pragma once

#include "spec/kinds.h"

namespace fraglab {

std::span<const LinkKind* const> LinkKinds();
std::span<const WorkloadKind* const> WorkloadKinds();
std::span<const PressureKind* const> PressureKinds();
std::span<const FaultKind* const> FaultKinds();

}  // namespace fraglab
