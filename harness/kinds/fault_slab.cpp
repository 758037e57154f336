// failslab fails allocations from the caches of NFS and sunrpc, or from those beneath them.
#include "kinds/injector.h"
#include "spec/kinds.h"
#include "util/text.h"

namespace fraglab {
namespace {

// Not kmalloc's, from which the agent is served too.
const std::map<std::string, std::string> kSlabCaches = {
    {"nfs",
     "nfs_page nfs_read_data nfs_write_data nfs_commit_data nfs_direct_cache nfs_inode_cache "
     "rpc_tasks rpc_buffers nfsd_file nfsd_cacherep"},
    {"sockets", "sock_inode_cache"},
    {"tcp", "TCP TCPv6 skbuff_fclone_cache"}};

std::string CachesOf(const Fault& fault) {
  return fault.own["fault.caches"].empty() ? "nfs" : fault.own["fault.caches"];
}

Rules SlabRules(const Scenario& scenario, const Fault& fault) {
  return {{kSlabCaches.contains(CachesOf(fault)), "fault.caches is 'nfs', 'sockets' or 'tcp'"},
          {PercentOf(fault) > 0, "fault.percent is above 0"},
          {std::ranges::count(Words(scenario.append), "slab_nomerge") > 0,
           "'slab' needs append = \"slab_nomerge\", or other caches would fail too"}};
}

void MarkCaches(Guest& guest, const Fault& fault, const char* value) {
  guest.Run(
      {"sh", "-c",
       "cd /sys/kernel/slab; for c in $0; do [ ! -d $c ] || echo $1 >$c/failslab || exit; done",
       kSlabCaches.at(CachesOf(fault)), value});
}

FaultKind::Done FailSlabs(const TrialContext& trial, const Fault& fault) {
  Guest& guest = *trial.VictimOf(fault).guest;
  MarkCaches(guest, fault, "1");
  const Injector injector(guest, "failslab");
  injector.Set("cache-filter", "Y");
  injector.Set("ignore-gfp-wait", "N");
  injector.Start(PercentOf(fault));
  return {};
}

bool SpareSlabs(const TrialContext& trial, const Fault& fault) {
  Guest& guest = *trial.VictimOf(fault).guest;
  const bool failed = Injector(guest, "failslab").Stop() > 0;
  MarkCaches(guest, fault, "0");
  return failed;
}

// A hard mount is to hide whatever befalls its transport.
program::Licence SlabLicence(const Fault& fault) {
  return {.error = CachesOf(fault) == "nfs" ? program::Licence::kAnyError : 0, .resends = true};
}

}  // namespace

extern const FaultKind kSlabFault = {.name = "slab",
                                     .own_keys = {"fault.caches", "fault.percent"},
                                     .hinders = true,
                                     .outage = 45,
                                     .rules = SlabRules,
                                     .inject = FailSlabs,
                                     .heal = SpareSlabs,
                                     .licence = SlabLicence};

}  // namespace fraglab
