#include "bringup/boot.h"

#include "bringup/disks.h"
#include "bringup/link.h"
#include "bringup/nfs.h"
#include "bringup/settings.h"

namespace fraglab {

void PrepareGuest(const Topology::Member& member, const Scenario& scenario) {
  for (int cable = 0; cable < scenario.clients; ++cable) {
    if (member.role == Role::kServer || cable == member.number) {
      BringUpLink(*member.guest, member.role, scenario.link, cable);
    }
  }
  if (const auto own = scenario.sysctls.find(member.role); own != scenario.sysctls.end()) {
    ApplySysctls(*member.guest, own->second);
  }
}

void Reboot(const TrialContext& trial, const Topology::Member& member) {
  const Scenario& scenario = trial.scenario;
  Guest& guest = *member.guest;
  guest.Reset();
  PrepareGuest(member, scenario);
  if (member.role == Role::kServer) {
    if (scenario.link.kind->infiniband) {
      StartSubnetManager(guest, scenario.clients);
    }
    StartNfsServer(guest, scenario);
  } else {
    if (scenario.link.kind->infiniband) {
      // Or it would find the port only at its next sweep.
      trial.server().Run({"killall", "-HUP", "opensm"});
    }
    AwaitLink(guest, scenario.link);
    // The server's IPoIB first has to give up its connection to the guest that was.
    guest.Run({"sh", "-c", R"(until ping -c 1 -W 1 "$0"; do :; done)",
               Address(scenario.link, Role::kServer, member.number)});
    MountNfs(guest, scenario, member.number);
  }
  if (WantsShares(scenario)) {
    MountShares(guest, scenario);
  }
  trial.on_reboot(member);
}

}  // namespace fraglab
