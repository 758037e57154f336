// The server's power is cut. It comes back with its export's file system, but no link or NFS.

#include "bringup/nfs.h"
#include "spec/kinds.h"

namespace fraglab {
namespace {

Rules ResetRules(const Scenario& scenario, const Fault& fault) {
  return {{scenario.exported.fs == ExportFs::kExt4 && scenario.workload.kind->survives_reset,
           "a reset needs export.fs 'ext4' and workload.kind 'write'"},
          {fault.guest == Role::kServer, "only the server can be reset"}};
}

FaultKind::Done ResetServer(const TrialContext& trial, const Fault& /*fault*/) {
  trial.server().Reset();
  MountExport(trial.server(), trial.scenario.exported);
  return {};
}

}  // namespace

extern const FaultKind kResetFault = {.name = "reset",
                                      .follows_workload = true,
                                      .ends_mount = true,
                                      .rules = ResetRules,
                                      .inject = ResetServer};

}  // namespace fraglab
