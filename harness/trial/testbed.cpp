#include "trial/testbed.h"

#include <fmt/ranges.h>

#include "bringup/link.h"
#include "bringup/nfs.h"
#include "bringup/settings.h"
#include "guest/disk.h"
#include "image/initramfs.h"
#include "result/json.h"
#include "scenario/keys.h"
#include "util/text.h"

namespace fraglab {
namespace {

// None where the start is what is tested, or a disk would have to be saved too.
Snapshot SnapshotFor(const Scenario& scenario, const Machine& machine,
                     const TestbedOptions& options) {
  if (!options.snapshot || !Snapshot::Suits(machine) || scenario.link.late != Late::kNothing ||
      !scenario.mount.wait || scenario.exported.fs != ExportFs::kTmpfs) {
    return {};
  }
  return {machine, fmt::format("{} {}", options.interactive ? Name(*options.interactive) : "",
                               BringUpOf(scenario))};
}

}  // namespace

std::string BringUpOf(const Scenario& scenario) {
  std::map<std::string, std::string> settings = Settings(scenario);
  std::erase_if(settings, [](const auto& item) {
    return std::ranges::none_of(std::array{"memory", "link.", "export.", "mount.", "sysctl."},
                                [&](const char* part) { return item.first.starts_with(part); });
  });
  return fmt::format("{}", settings);
}

Machine MachineFor(const Bootable& variant, const Scenario& scenario) {
  Machine machine = variant.machine;
  if (const std::string& root = scenario.workload.kind->root; !root.empty()) {
    machine.initramfs = BuildInitramfs(variant.kernel, root);
  }
  return machine;
}

Testbed::Testbed(const Scenario& scenario, const Machine& machine, const fs::path& log_dir,
                 RealClock& clock, const TestbedOptions& options)
    : scenario_(scenario),
      clock_(clock),
      snapshot_(SnapshotFor(scenario, machine, options)),
      topology_(clock) {
  clock.Advance(-clock.Now());
  for (const Role role : {Role::kServer, Role::kClient}) {
    const std::string name(Name(role));
    GuestSpec spec{.name = name,
                   .machine = machine,
                   .memory = scenario.memory,
                   .cable = role == Role::kServer ? Cable::kListen : Cable::kConnect,
                   .sockets = sockets_.path(),
                   .console_log = fs::absolute(log_dir) / (name + ".log"),
                   .interactive = role == options.interactive,
                   .gdb = role == options.debugged};
    if (role == Role::kServer && scenario.exported.fs == ExportFs::kExt4) {
      spec.disk = sockets_.path() / "scratch.img";
      CreateScratchDisk(spec.disk, scenario.workload.size);
    }
    topology_.Add(role, guests_.emplace_back(snapshot_.Restored(spec)));
  }
}

void Testbed::Prepare(Role role) {
  BringUpLink(topology_[role], role, scenario_.link);
  if (const auto own = scenario_.sysctls.find(role); own != scenario_.sysctls.end()) {
    ApplySysctls(topology_[role], own->second);
  }
}

// The snapshot's note is a trial that has only just begun.
event::Up Testbed::BringUp() {
  if (snapshot_.exists()) {
    const Trial note = LoadTrial(snapshot_.NotePath());
    up_ = {note.link, note.boot, note.mount};
    up_.boot.restored = true;
    clock_.Advance(Seconds(note.seconds));
    return up_;
  }
  StartServices();
  snapshot_.Save({&server(), &client()}, TrialJson({.link = up_.link,
                                                    .mount = up_.mount,
                                                    .seconds = clock_.Now().count(),
                                                    .boot = up_.boot}));
  return up_;
}

void Testbed::StartServices() {
  const Late late = scenario_.link.late;
  const auto server_ready = std::async(std::launch::async, [&] { Prepare(Role::kServer); }).share();
  auto nfs_ready = std::async(std::launch::async, [&, server_ready] {
                     // nfsd waits a second for nfsdcld, in which the link can come up. But it is to
                     // see the server's sysctls, and for RDMA its adapter.
                     if (scenario_.sysctls.contains(Role::kServer) ||
                         scenario_.mount.proto == Transport::kRdma) {
                       server_ready.get();
                     }
                     StartNfsServer(server(), scenario_);
                   }).share();
  if (late != Late::kDrivers) {
    Prepare(Role::kClient);
  }
  // Last, so that its first sweep finds both ports. The next is 10 s later.
  server_ready.get();
  if (scenario_.link.kind->infiniband && late != Late::kSubnetManager) {
    StartSubnetManager(server());
  }
  // A late link, and an early mount, are so against a server that is ready.
  if (late != Late::kNothing || !scenario_.mount.wait) {
    nfs_ready.get();
  }

  auto link_ready = std::async(std::launch::async, [&] { CompleteLink(); });
  if (!scenario_.mount.wait) {
    MountEarly();
  }
  link_ready.get();
  nfs_ready.get();
  if (scenario_.mount.wait) {
    up_.boot.mount_tried = clock_.Now().count();
  }
  // After an early failure too: if this one fails, that was not for want of the link.
  if (up_.mount.empty()) {
    up_.mount = MountNfs(client(), scenario_);
  }
}

void Testbed::CompleteLink() {
  const LinkSpec& link = scenario_.link;
  if (link.late != Late::kNothing) {
    const Seconds start = clock_.Now();
    client().Sleep(Seconds(link.late_seconds));
    up_.boot.waited = HasCarrier(client(), link) ? 0 : (clock_.Now() - start).count();
    link.late == Late::kDrivers ? Prepare(Role::kClient) : StartSubnetManager(server());
  }
  for (QemuGuest& guest : guests_) {
    up_.link = ReadLink(guest, link);
    AwaitLink(guest, link);
  }
  up_.boot.link_ready = clock_.Now().count();
}

void Testbed::MountEarly() {
  up_.boot.mount_tried = clock_.Now().count();
  try {
    up_.mount = MountNfs(client(), scenario_);
  } catch (const Error& error) {
    // A lost guest or Ctrl-C ends the wait for the link too.
    const std::string_view message = error.what();
    up_.boot.mount_error = Trim(message.substr(message.rfind(':') + 1));
  }
}

void Testbed::ScanForLeaks() {
  std::vector<std::future<void>> scans;
  for (QemuGuest& guest : guests_) {
    scans.push_back(std::async(std::launch::async, &QemuGuest::ScanForLeaks, &guest));
  }
  std::ranges::for_each(scans, &std::future<void>::get);
}

}  // namespace fraglab
