#include "trial/rig.h"

#include <fmt/ranges.h>

#include "guest/disk.h"
#include "image/initramfs.h"
#include "result/json.h"
#include "scenario/keys.h"
#include "trial/link.h"
#include "trial/nfs.h"
#include "util/text.h"

namespace fraglab {
namespace {

// None where the start is what is tested, or a disk would have to be saved too.
Snapshot SnapshotFor(const Scenario& scenario, const Machine& machine, const RigOptions& options) {
  if (!options.snapshot || !Snapshot::Suits(machine) || scenario.link.late != "none" ||
      !scenario.mount.wait || scenario.exported.fs != "tmpfs") {
    return {};
  }
  return {machine, fmt::format("{} {}", options.interactive, Settings(scenario))};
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
    machine.initramfs = BuildInitramfs(variant.kernel, "fio");
  }
  return machine;
}

GuestSpec Rig::SpecOf(const std::string& name, const Machine& machine, const fs::path& log_dir,
                      const RigOptions& options) const {
  GuestSpec spec{.name = name,
                 .machine = machine,
                 .memory = scenario_.memory,
                 .cable = name == "server" ? Cable::kListen : Cable::kConnect,
                 .sockets = sockets_.path(),
                 .console_log = fs::absolute(log_dir) / (name + ".log"),
                 .interactive = name == options.interactive,
                 .gdb = name == options.debugged};
  if (name == "server" && scenario_.exported.fs == "ext4") {
    spec.disk = sockets_.path() / "scratch.img";
    CreateScratchDisk(spec.disk, scenario_.workload.size);
  }
  return snapshot_.Restored(spec);
}

Rig::Rig(const Scenario& scenario, const Machine& machine, const fs::path& log_dir,
         const RigOptions& options)
    : scenario_(scenario),
      snapshot_(SnapshotFor(scenario, machine, options)),
      server_(SpecOf("server", machine, log_dir, options)),
      client_(SpecOf("client", machine, log_dir, options)) {
  server_.Watch(client_);
  client_.Watch(server_);
}

void Rig::Prepare(Guest& guest) {
  BringUpLink(guest, scenario_.link);
  if (const auto own = scenario_.sysctls.find(guest.name()); own != scenario_.sysctls.end()) {
    ApplySysctls(guest, own->second);
  }
}

// The snapshot's note is a trial that has only just begun.
void Rig::BringUp() {
  if (snapshot_.exists()) {
    const Trial note = LoadTrial(snapshot_.NotePath());
    facts_ = {note.link, note.boot, note.mount};
    facts_.boot.restored = true;
    head_start_ = Seconds(note.seconds);
    return;
  }
  StartServices();
  snapshot_.Save({&server_, &client_}, TrialJson({.link = facts_.link,
                                                  .mount = facts_.mount_options,
                                                  .seconds = Elapsed().count(),
                                                  .boot = facts_.boot}));
}

void Rig::StartServices() {
  const std::string& late = scenario_.link.late;
  const auto server_ready = std::async(std::launch::async, [&] { Prepare(server_); }).share();
  auto nfs_ready = std::async(std::launch::async, [&, server_ready] {
                     // nfsd waits a second for nfsdcld, in which the link can come up. But it is to
                     // see the server's sysctls, and for RDMA its adapter.
                     if (scenario_.sysctls.contains("server") || scenario_.mount.proto == "rdma") {
                       server_ready.get();
                     }
                     StartNfsServer(server_, scenario_);
                   }).share();
  if (late != "drivers") {
    Prepare(client_);
  }
  // Last, so that its first sweep finds both ports. The next is 10 s later.
  server_ready.get();
  if (scenario_.link.type == "ipoib" && late != "subnet-manager") {
    StartSubnetManager(server_);
  }
  // A late link, and an early mount, are so against a server that is ready.
  if (late != "none" || !scenario_.mount.wait) {
    nfs_ready.get();
  }

  auto link_ready = std::async(std::launch::async, [&] { CompleteLink(); });
  if (!scenario_.mount.wait) {
    MountEarly();
  }
  link_ready.get();
  nfs_ready.get();
  if (scenario_.mount.wait) {
    facts_.boot.mount_tried = Elapsed().count();
  }
  // After an early failure too: if this one fails, that was not for want of the link.
  if (facts_.mount_options.empty()) {
    facts_.mount_options = MountNfs(client_, scenario_);
  }
}

void Rig::CompleteLink() {
  const LinkSpec& link = scenario_.link;
  if (link.late != "none") {
    client_.Sleep(Seconds(link.late_seconds));
    link.late == "drivers" ? Prepare(client_) : StartSubnetManager(server_);
  }
  for (Guest* guest : {&client_, &server_}) {
    facts_.link = ReadLink(*guest, link);
    AwaitLink(*guest, link);
  }
  facts_.boot.link_ready = Elapsed().count();
}

void Rig::MountEarly() {
  facts_.boot.mount_tried = Elapsed().count();
  try {
    facts_.mount_options = MountNfs(client_, scenario_);
  } catch (const Error& error) {
    // A lost guest or Ctrl-C ends the wait for the link too.
    const std::string_view message = error.what();
    facts_.boot.mount_error = Trim(message.substr(message.rfind(':') + 1));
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
