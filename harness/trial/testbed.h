#pragma once

#include <list>

#include "guest/machines.h"
#include "guest/snapshot.h"
#include "result/events.h"
#include "spec/scenario.h"

namespace fraglab {

RootExtras ExtrasOf(const Scenario& scenario);

// The variant's machine, with what else the scenario needs in its root and on the disk of shares.
// With `shares`, it has that disk in any case.
Machine MachineFor(const Bootable& variant, const Scenario& scenario, bool shares = false);

// The settings that bear on bring-up. Scenarios that agree in them can share a snapshot.
std::string BringUpOf(const Scenario& scenario);

struct TestbedOptions {
  std::optional<Role> interactive;  // the guest that gets the user's terminal
  std::optional<Role> debugged;     // the guest that gdb may attach to
  bool snapshot = false;  // where the scenario allows it, start from one or else leave one
};

// A server and its clients in QEMU, each with a cable to it. Destruction ends all.
class Testbed {
 public:
  // Console logs go to `log_dir`. `clock` is set to the time since the guests were started.
  Testbed(const Scenario& scenario, Machine machine, const fs::path& log_dir, RealClock& clock,
          const TestbedOptions& options = {});

  // Brings up the link and NFS as the scenario says.
  event::Up BringUp();
  // As QemuGuest::ScanForLeaks, in all.
  void ScanForLeaks();

  const Topology& guests() const { return topology_; }
  QemuGuest& operator[](Role role) const { return dynamic_cast<QemuGuest&>(topology_[role]); }
  QemuGuest& server() const { return (*this)[Role::kServer]; }
  QemuGuest& client() const { return (*this)[Role::kClient]; }

 private:
  void StartServices();
  void ForEachClient(const std::function<void(const Topology::Member&)>& work) const;
  void PrepareClients() const;
  // Brings up what the scenario holds back, and waits for both ends.
  void CompleteLink();
  void MountEarly();

  const Scenario& scenario_;
  RealClock& clock_;
  Snapshot snapshot_;
  TempDir sockets_;
  std::list<QemuGuest> guests_;
  Topology topology_;
  event::Up up_;
};

}  // namespace fraglab
