#pragma once

#include "guest/guest.h"
#include "guest/machines.h"
#include "guest/snapshot.h"
#include "scenario/scenario.h"

namespace fraglab {

// The variant's machine, with what else the scenario's workload needs in its root.
Machine MachineFor(const Bootable& variant, const Scenario& scenario);

// What bringing up a rig found.
struct RigFacts {
  Link link;
  Boot boot;
  std::string mount_options;
};

struct RigOptions {
  std::string interactive;  // the guest that gets the user's terminal
  std::string debugged;     // the guest that gdb may attach to
  bool snapshot = false;    // where the scenario allows it, start from one or else leave one
};

// A server and a client joined by a cable. Destruction ends both.
class Rig {
 public:
  // Console logs go to `log_dir`.
  Rig(const Scenario& scenario, const Machine& machine, const fs::path& log_dir,
      const RigOptions& options = {});

  // Brings up the link and NFS as the scenario says.
  void BringUp();
  // Cuts the server's power. It comes back with its export's file system, but no link or NFS.
  void ResetServer();
  // As Guest::ScanForLeaks, in both.
  void ScanForLeaks();

  Guest& server() { return server_; }
  Guest& client() { return client_; }
  Guest& guest(const std::string& name) { return name == "server" ? server_ : client_; }
  // The trial's clock, which starts with the guests.
  Seconds Elapsed() const { return head_start_ + clock_.Elapsed(); }
  const RigFacts& facts() const { return facts_; }

 private:
  GuestSpec SpecOf(const std::string& name, const Machine& machine, const fs::path& log_dir,
                   const RigOptions& options) const;
  void StartServices();
  void Prepare(Guest& guest);
  // Brings up what the scenario holds back, and waits for both ends.
  void CompleteLink();
  void MountEarly();

  const Scenario& scenario_;
  Snapshot snapshot_;
  Seconds head_start_{0};
  Stopwatch clock_;
  TempDir sockets_;
  Guest server_;
  Guest client_;
  RigFacts facts_;
};

}  // namespace fraglab
