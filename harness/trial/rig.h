#pragma once

#include "guest/guest.h"
#include "guest/machines.h"
#include "scenario/scenario.h"

namespace fraglab {

// The variant's machine, with what else the scenario's workload needs in its root.
Machine MachineFor(const Bootable& variant, const Scenario& scenario);

// A server and a client joined by a cable. Destruction ends both.
class Rig {
 public:
  // Console logs go to `log_dir`. `interactive` names a guest that gets the user's terminal.
  Rig(const Scenario& scenario, const Machine& machine, const fs::path& log_dir,
      const std::string& interactive = "");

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
  Seconds Elapsed() const { return clock_.Elapsed(); }
  const Link& link() const { return link_; }
  const Boot& boot() const { return boot_; }
  const std::string& mount_options() const { return mount_options_; }

 private:
  void Prepare(Guest& guest);
  // Brings up what the scenario holds back, and waits for both ends.
  void CompleteLink();
  void MountEarly();

  const Scenario& scenario_;
  Stopwatch clock_;
  TempDir sockets_;
  Guest server_;
  Guest client_;
  Link link_;
  Boot boot_;
  std::string mount_options_;
};

}  // namespace fraglab
