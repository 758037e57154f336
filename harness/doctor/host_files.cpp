#include "doctor/host_files.h"

#include <fnmatch.h>

#include <algorithm>

namespace fraglab::doctor {

const std::vector<std::string>& TablePatterns() {
  static const std::vector<std::string> patterns = {
      "proc/@(buddyinfo|modules|interrupts|mounts)",
      "proc/self/mountstats",
      "proc/net/@(snmp|snmp6|netstat|arp|route|ipv6_route)",
      "proc/net/rpc/@(nfs|nfsd)",
      "proc/fs/nfsd/@(exports|pool_stats|portlist)",
      "proc/sys/kernel/osrelease",
      "proc/sys/net/core/[rw]mem_@(max|default)",
      "proc/sys/net/ipv4/@(ipfrag_*|tcp_timestamps|tcp_sack|tcp_window_scaling|tcp_[rw]mem)",
      "proc/sys/net/ipv6/ip6frag_high_thresh",
      "etc/fstab",
      "etc/exports",
      "etc/exports.d/*.exports",
      "var/lib/nfs/etab",
      "sys/class/net/*/@(type|mtu|mode|flags|address|carrier)",
      "sys/class/net/*/statistics/tx_dropped",
      "sys/class/infiniband/*/@(fw_ver|hca_type|parent)",
      "sys/class/infiniband/*/ports/*/@(state|phys_state|link_layer)",
      "sys/class/infiniband/*/ports/*/@(counters|hw_counters)/*",
      "sys/bus/pci/devices/*/class",
      "sys/bus/pci/devices/*/driver/.",
      "sys/module/ib_ipoib/.",
      "sos_commands/networking/ip_@(-s_-d_link|-s_link|-d_address|-s_-s_neigh_show)",
      "sos_commands/infiniband/@(ibstat|ibstatus|ibv_devinfo_-v)",
      "sos_commands/kernel/uname_-a",
      kFeatures + "*",
      kPathMtu + "*",
      "sys/kernel/mm/transparent_hugepage/hpage_pmd_size",
      kPageSize,
      kUnread,
      kModuleLists,
  };
  return patterns;
}

const std::vector<std::string>& LogPatterns() {
  static const std::vector<std::string> patterns = {
      "var/log/@(syslog|messages|kern.log|dmesg|opensm*.log)?([-.]*)", kDmesg,
      "sos_commands/logs/journalctl_--no-pager?(?(_--catalog)_--boot?(_-1))"};
  return patterns;
}

bool MatchesAny(const std::vector<std::string>& patterns, const std::string& path) {
  return std::ranges::any_of(patterns, [&](const std::string& pattern) {
    return ::fnmatch(pattern.c_str(), path.c_str(), FNM_EXTMATCH | FNM_PATHNAME) == 0;
  });
}

}  // namespace fraglab::doctor
