// The QEMU command line of a guest.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "util/files.h"

namespace fraglab {

// What the user can say of the guests.
struct VmOptions {
  static constexpr unsigned kMostCpus = 16;  // the guests' CONFIG_NR_CPUS

  std::string accelerator = "auto";
  unsigned cpus = 0;   // 0: one, or two for a debug kernel
  std::string append;  // to the kernel's command line

  unsigned Cpus(bool debug) const { return cpus > 0 ? cpus : debug ? 2 : 1; }
};

// What all the guests of one variant share.
struct Machine {
  fs::path vmlinux;
  fs::path initramfs;
  std::string accelerator = "tcg";
  bool debug = false;   // a kernel with qemu/debug.config, which needs more memory
  bool icount = false;  // under TCG, each instruction takes one nanosecond and one TSC tick
  unsigned cpus = 1;
  std::string append;
  fs::path shares;  // the image of what the host shows its guests, or empty

  Machine Counting() const {
    return {vmlinux, initramfs, "tcg", debug, true, cpus, append, shares};
  }
};

struct GuestSpec {
  std::string name;
  Machine machine;
  uint64_t memory = 256 << 20;
  // By their numbers. Each is a unix socket, and the guest that listens must start first.
  // Only that end of a cable outlasts a reset of the other.
  std::vector<int> cables;
  bool listens = false;
  fs::path sockets;  // a private folder
  fs::path console_log;
  bool interactive = false;  // the console is also the user's terminal
  fs::path disk;             // a raw image, or empty
  bool log_goes_on = false;  // the console's log is not started afresh
  fs::path state;            // a saved guest to go on from, or empty
  bool gdb = false;          // it has a stub, and may stand still for any time

  static std::string CableName(int cable) { return "cable" + std::to_string(cable); }
  fs::path AgentSocket() const { return sockets / (name + ".agent"); }
  fs::path GdbSocket() const { return sockets / (name + ".gdb"); }
  fs::path MonitorSocket() const { return sockets / (name + ".monitor"); }
};

// Why this cannot be added to the kernel's command line; empty if it can.
std::string AppendProblem(const std::string& text);

// The first line of its --version. Throws a HarnessError if it is too old.
const std::string& QemuVersion();
std::vector<std::string> QemuCommand(const GuestSpec& spec);

}  // namespace fraglab
