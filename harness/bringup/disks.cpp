#include "bringup/disks.h"

#include <fmt/format.h>

#include "spec/kinds.h"
#include "util/regex.h"

namespace fraglab {

std::string FindDisk(Guest& guest, const std::string& serial) {
  const std::string listing = guest.Run(
      {"sh", "-c", R"(modprobe -a virtio_blk ext4 && grep -lx "$0" /sys/block/*/serial)", serial});
  std::string name;
  PartialMatch(listing, R"(/sys/block/(\w+)/)", &name);
  return name;
}

bool WantsShares(const Scenario& scenario) {
  return !scenario.shares.empty() || scenario.workload.kind->runs_commands;
}

void MountShares(Guest& guest, const Scenario& scenario) {
  guest.Mount("ext4", "/dev/" + FindDisk(guest, "shares"), "/run/shares");
  guest.Write("/bin/fraglab",
              "#!/bin/sh\nhost=/run/shares/host\n"
              "exec $host/ld.so --library-path $host $host/fraglab \"$@\"\n");
  guest.Run({"sh", "-c", "chmod +x /bin/fraglab && mkdir -p " + kOutputDir});
  for (size_t i = 0; i < scenario.shares.size(); ++i) {
    guest.Mount("none", fmt::format("/run/shares/{}", i), scenario.shares[i].guest, "bind");
  }
}

}  // namespace fraglab
