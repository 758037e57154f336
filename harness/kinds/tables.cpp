#include "kinds/tables.h"

namespace fraglab {

extern const LinkKind kEthernetLink;

std::span<const LinkKind* const> LinkKinds() {
  static constexpr std::array kAll = {&kIpoibLink, &kEthernetLink};
  return kAll;
}

extern const WorkloadKind kReadWorkload, kFioWorkload, kCommandWorkload, kProgramWorkload;

std::span<const WorkloadKind* const> WorkloadKinds() {
  static constexpr std::array kAll = {&kWriteWorkload, &kReadWorkload, &kFioWorkload,
                                      &kCommandWorkload, &kProgramWorkload};
  return kAll;
}

extern const PressureKind kMemfragPressure, kPageCachePressure, kInjectedPressure, kCommandPressure;

std::span<const PressureKind* const> PressureKinds() {
  static constexpr std::array kAll = {&kMemfragPressure, &kPageCachePressure, &kInjectedPressure,
                                      &kCommandPressure, &kNoPressure};
  return kAll;
}

extern const FaultKind kUnplugFault, kPlugFault, kResetFault, kRebootFault, kNfsdFault,
    kDisconnectFault, kFullFault, kDiskFault, kSlabFault, kNetemFault, kReclaimFault;

std::span<const FaultKind* const> FaultKinds() {
  static constexpr std::array kAll = {
      &kCommandFault,    &kUnplugFault, &kPlugFault, &kResetFault, &kRebootFault, &kNfsdFault,
      &kDisconnectFault, &kFullFault,   &kDiskFault, &kSlabFault,  &kNetemFault,  &kReclaimFault};
  return kAll;
}

}  // namespace fraglab
