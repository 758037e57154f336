// The QEMU command line of a guest.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "util/files.h"

namespace fraglab {

// What all the guests of one variant share.
struct Machine {
  fs::path vmlinux;
  fs::path initramfs;
  std::string accelerator = "tcg";
  bool debug = false;   // a kernel with qemu/debug.config: two vCPUs, and more memory
  bool icount = false;  // under TCG, each instruction takes one nanosecond and one TSC tick

  Machine Counting() const { return {vmlinux, initramfs, "tcg", debug, true}; }
};

// A guest's end of the cable, which is a unix socket. The listener must start first.
enum class Cable { kNone, kListen, kConnect };

struct GuestSpec {
  std::string name;
  Machine machine;
  uint64_t memory = 256 << 20;
  Cable cable = Cable::kNone;
  fs::path sockets;  // a private folder
  fs::path console_log;
  bool interactive = false;  // the console is also the user's terminal
  fs::path disk;             // a raw image, or empty
  bool log_goes_on = false;  // the console's log is not started afresh
  fs::path state;            // a saved guest to go on from, or empty
  bool gdb = false;          // it has a stub, and may stand still for any time

  fs::path AgentSocket() const { return sockets / (name + ".agent"); }
  fs::path GdbSocket() const { return sockets / (name + ".gdb"); }
  fs::path MonitorSocket() const { return sockets / (name + ".monitor"); }
};

// Throws a HarnessError that says what to install unless QEMU can be started.
const std::string& QemuVersion();
std::vector<std::string> QemuCommand(const GuestSpec& spec);

}  // namespace fraglab
