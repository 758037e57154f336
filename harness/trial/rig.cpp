#include "trial/rig.h"

#include "guest/disk.h"
#include "image/initramfs.h"
#include "trial/link.h"
#include "trial/nfs.h"
#include "util/text.h"

namespace fraglab {
namespace {

GuestSpec SpecOf(const std::string& name, const Scenario& scenario, const Machine& machine,
                 const fs::path& sockets, const fs::path& log_dir, const std::string& interactive) {
  fs::path disk;
  if (name == "server" && scenario.exported.fs == "ext4") {
    disk = sockets / "scratch.img";
    CreateScratchDisk(disk, scenario.workload.size);
  }
  return {.name = name,
          .machine = machine,
          .memory = scenario.memory,
          .cable = name == "server" ? Cable::kListen : Cable::kConnect,
          .sockets = sockets,
          .console_log = fs::absolute(log_dir) / (name + ".log"),
          .interactive = name == interactive,
          .disk = disk};
}

// Some bound one another, as ipfrag's two thresholds do, so one that is refused is tried again
// last.
void ApplySysctls(Guest& guest, const std::map<std::string, std::string>& sysctls) {
  std::vector<std::vector<std::string>> refused;
  for (const auto& [name, value] : sysctls) {
    const std::vector<std::string> argv = {"sysctl", "-w",
                                           std::string(name).append("=").append(value)};
    if (guest.Capture(argv).status != 0) {
      refused.push_back(argv);
    }
  }
  for (const auto& argv : refused) {
    guest.Run(argv);
  }
}

}  // namespace

Machine MachineFor(const Bootable& variant, const Scenario& scenario) {
  Machine machine = variant.machine;
  if (scenario.workload.kind == "fio") {
    machine.initramfs = BuildInitramfs(variant.kernel, AgentPath(), "fio");
  }
  return machine;
}

Rig::Rig(const Scenario& scenario, const Machine& machine, const fs::path& log_dir,
         const std::string& interactive)
    : scenario_(scenario),
      server_(SpecOf("server", scenario, machine, sockets_.path(), log_dir, interactive)),
      client_(SpecOf("client", scenario, machine, sockets_.path(), log_dir, interactive)) {
  server_.Watch(client_);
  client_.Watch(server_);
}

void Rig::Prepare(Guest& guest) {
  BringUpLink(guest, scenario_.link);
  if (const auto own = scenario_.sysctls.find(guest.name()); own != scenario_.sysctls.end()) {
    ApplySysctls(guest, own->second);
  }
}

void Rig::BringUp() {
  const std::string& late = scenario_.link.late;
  const auto server_ready = std::async(std::launch::async, [&] { Prepare(server_); }).share();
  auto nfs_ready = std::async(std::launch::async, [&, server_ready] {
    server_ready.get();
    StartNfsServer(server_, scenario_);
  });
  if (late != "drivers") {
    Prepare(client_);
  }
  // Last, so that its first sweep finds both ports. The next is 10 s later.
  server_ready.get();
  if (scenario_.link.type == "ipoib" && late != "subnet-manager") {
    StartSubnetManager(server_);
  }
  nfs_ready.get();

  auto link_ready = std::async(std::launch::async, [&] { CompleteLink(); });
  if (!scenario_.mount.wait) {
    MountEarly();
  }
  link_ready.get();
  if (scenario_.mount.wait) {
    boot_.mount_tried = Elapsed().count();
  }
  // After an early failure too: if this one fails, that was not for want of the link.
  if (mount_options_.empty()) {
    mount_options_ = MountNfs(client_, scenario_);
  }
}

void Rig::CompleteLink() {
  const LinkSpec& link = scenario_.link;
  if (link.late != "none") {
    client_.Sleep(Seconds(link.late_seconds));
    link.late == "drivers" ? Prepare(client_) : StartSubnetManager(server_);
  }
  for (Guest* guest : {&client_, &server_}) {
    link_ = ReadLink(*guest, link);
    AwaitLink(*guest, link);
  }
  boot_.link_ready = Elapsed().count();
}

void Rig::MountEarly() {
  boot_.mount_tried = Elapsed().count();
  try {
    mount_options_ = MountNfs(client_, scenario_);
  } catch (const Error& error) {
    // A lost guest or Ctrl-C ends the wait for the link too.
    const std::string_view message = error.what();
    boot_.mount_error = Trim(message.substr(message.rfind(':') + 1));
  }
}

void Rig::ResetServer() {
  server_.Reset();
  MountExport(server_, scenario_.exported);
}

void Rig::ScanForLeaks() {
  auto server_done = std::async(std::launch::async, [&] { server_.ScanForLeaks(); });
  client_.ScanForLeaks();
  server_done.get();
}

}  // namespace fraglab
