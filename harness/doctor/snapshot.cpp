#include "doctor/snapshot.h"

#include <fcntl.h>
#include <glob.h>
#include <re2/re2.h>

#include <algorithm>

namespace fraglab::doctor {
namespace {

// One that ends in a slash is noted only as being there.
const std::vector<std::string> kPatterns = {
    "proc/{buddyinfo,modules,interrupts,mounts,self/mountstats}",
    "proc/net/{snmp,snmp6,netstat,arp,route,ipv6_route,rpc/nfs,rpc/nfsd}",
    "proc/fs/nfsd/{exports,pool_stats,portlist}",
    "proc/sys/kernel/osrelease",
    "proc/sys/net/core/{r,w}mem_{max,default}",
    "proc/sys/net/ipv4/{ipfrag_*,tcp_timestamps,tcp_sack,tcp_window_scaling,tcp_rmem,tcp_wmem}",
    "proc/sys/net/ipv6/ip6frag_high_thresh",
    "etc/{fstab,exports,exports.d/*.exports}",
    "var/lib/nfs/etab",
    "sys/class/net/*/{type,mtu,mode,flags,address,carrier,statistics/tx_dropped}",
    "sys/class/infiniband/*/{fw_ver,hca_type,parent}",
    "sys/class/infiniband/*/ports/*/{state,phys_state,link_layer,counters/*,hw_counters/*}",
    "sys/bus/pci/devices/*/{class,driver/}",
    "sys/module/ib_ipoib/",
    "var/log/{syslog,messages,kern.log,dmesg}",
    kDmesg,
    kFeatures + "*",
    kPathMtu + "*",
};

std::vector<std::string> Matches(const fs::path& root, const std::string& pattern) {
  const std::string top = (root / "").string();
  std::string escaped = top;
  RE2::GlobalReplace(&escaped, RE2(R"([*?[\]{},\\])", RE2::Latin1), R"(\\\0)");
  glob_t found = {};
  ::glob((escaped + pattern).c_str(), GLOB_BRACE, nullptr, &found);
  std::vector<std::string> paths;
  paths.reserve(found.gl_pathc);
  for (size_t i = 0; i < found.gl_pathc; ++i) {
    paths.emplace_back(std::string_view(found.gl_pathv[i]).substr(top.size()));
  }
  ::globfree(&found);
  return paths;
}

void Take(const fs::path& root, const std::string& path, Snapshot& files) {
  if (path.ends_with('/')) {
    files[path + "."] = "";
    return;
  }
  try {
    if (!fs::is_regular_file(root / path)) {
      return;
    }
    const Fd fd = Open(root / path, O_RDONLY);
    if (const uintmax_t size = fs::file_size(root / path); size > kLargestFile) {
      ::lseek(fd.get(), static_cast<off_t>(size - kLargestFile), SEEK_SET);
    }
    files[path] = ReadAll(fd.get(), path).substr(0, kLargestFile);
  } catch (const std::exception&) {
    // Ignored: some need root, and the attributes of a link that is down give errors.
  }
}

}  // namespace

Snapshot TakeSnapshot(const fs::path& root) {
  Snapshot files;
  for (const std::string& pattern : kPatterns) {
    for (const std::string& path : Matches(root, pattern)) {
      Take(root, path, files);
    }
  }
  const std::string release =
      files.contains("proc/sys/kernel/osrelease") ? files["proc/sys/kernel/osrelease"] : "";
  const std::vector<std::string> lists = Matches(root, "lib/modules/*/modules.dep");
  for (const std::string& list : lists) {
    if (lists.size() == 1 || fs::path(list).parent_path().filename().string() + "\n" == release) {
      Take(root, list, files);
    }
  }
  return files;
}

}  // namespace fraglab::doctor
