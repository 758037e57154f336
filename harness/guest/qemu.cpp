#include "guest/qemu.h"

#include <fmt/format.h>
#include <x86intrin.h>

#include <algorithm>
#include <thread>

#include "util/clock.h"
#include "util/process.h"
#include "util/regex.h"
#include "util/text.h"

namespace fraglab {
namespace {

constexpr const char* kQemu = "qemu-system-x86_64";
#ifdef __SSE4_2__
// The agent brings the libraries of a distribution that is built for more than the first x86-64.
constexpr const char* kEmulatedCpu = "max";
#else
constexpr const char* kEmulatedCpu = "qemu64";
#endif
// For KASAN's shadow and red zones, and the tables of lockdep and kmemleak.
constexpr uint64_t kDebugMegabytes = 256;

// The initramfs is unpacked into a tmpfs, which may take half of the memory that the archive and
// the kernel leave. With less, the guest boots with only some of its files.
uint64_t Megabytes(const GuestSpec& spec) {
  constexpr uint64_t kForTheKernel = 32 << 20;
  const fs::path& archive = spec.machine.initramfs;
  const uint64_t to_boot = archive.empty() ? 0 : 3 * fs::file_size(archive) + kForTheKernel;
  return (std::max(spec.memory, to_boot) >> 20) + (spec.machine.debug ? kDebugMegabytes : 0);
}

// A comma inside a QEMU option's value is written twice.
std::string Escaped(const fs::path& path) {
  std::string text;
  for (const char c : path.string()) {
    text.append(c == ',' ? 2 : 1, c);
  }
  return text;
}

// Under TCG a guest reads the host's time-stamp counter. Its own calibration
// against the emulated PIT fails on a busy host, so it is told the rate.
const Stopwatch since_start;
const uint64_t ticks_at_start = __rdtsc();
long TscKilohertz() {
  static const long rate = [] {
    std::this_thread::sleep_for(Seconds(0.1) - since_start.Elapsed());
    const auto ticks = static_cast<double>(__rdtsc() - ticks_at_start);
    return static_cast<long>(ticks / since_start.Elapsed().count() / 1e3);
  }();
  return rate;
}

// Any oops, and the NMI that is sent to a hung guest, panics; a panic ends QEMU. A microvm has no
// port that gives an NMI's reason, so the kernel takes each for an unrecovered bus error.
std::string KernelArguments(const GuestSpec& spec) {
  std::string arguments =
      "console=ttyS0 panic=-1 oops=panic sysctl.kernel.panic_on_unrecovered_nmi=1 reboot=t "
      "no_timer_check pci=off hostname=" +
      spec.name;
  if (spec.machine.accelerator == "tcg") {
    // TCG keeps its translations by virtual address, so at a random one each program is new to it.
    arguments += fmt::format(" norandmaps tsc=reliable tsc_early_khz={}",
                             spec.machine.icount ? 1000000 : TscKilohertz());
  }
  arguments += spec.interactive ? " quiet" : "";
  return spec.machine.append.empty() ? arguments : arguments + " " + spec.machine.append;
}

}  // namespace

std::string AppendProblem(const std::string& text) {
  // The kernel takes 2048 bytes, and QEMU names the virtio devices after ours.
  return text.size() > 1024                          ? "it has over 1024 characters"
         : std::ranges::count(Words(text), "--") > 0 ? "'--' would hide the guests' devices"
         : std::ranges::count(text, '"') % 2 != 0    ? "a quote is not closed"
                                                     : "";
}

const std::string& QemuVersion() {
  static const std::string version = [] {
    const std::string text = Check({{kQemu, "--version"}});
    std::string line = text.substr(0, text.find('\n'));
    // The cable's `-netdev stream` came with 7.2.
    if (std::pair<int, int> number;
        PartialMatch(line, R"(version (\d+)\.(\d+))", &number.first, &number.second) &&
        number < std::pair(7, 2)) {
      throw HarnessError(fmt::format("fraglab needs QEMU 7.2 or later, and this is {}", line));
    }
    return line;
  }();
  return version;
}

std::vector<std::string> QemuCommand(const GuestSpec& spec) {
  const Machine& machine = spec.machine;
  std::vector<std::string> argv = {kQemu, "-nodefaults", "-no-user-config", "-no-reboot"};
  const auto add = [&](const char* option, const std::string& value) {
    argv.insert(argv.end(), {option, value});
  };
  add("-name", "fraglab-" + spec.name);
  add("-machine", "microvm,acpi=off,pit=on,pic=on,rtc=on");
  add("-accel", machine.accelerator);
  add("-cpu", machine.accelerator == "kvm" ? "host" : kEmulatedCpu);
  add("-smp", std::to_string(machine.cpus));
  add("-m", fmt::format("{}M", Megabytes(spec)));
  if (machine.icount) {
    add("-icount", "shift=0,sleep=off");
  }
  add("-display", "none");
  add("-kernel", machine.vmlinux);
  add("-initrd", machine.initramfs);
  add("-append", KernelArguments(spec));
  add("-chardev", fmt::format("stdio,id=console,signal={},logfile={},logappend={}",
                              spec.interactive ? "off" : "on", Escaped(spec.console_log),
                              spec.log_goes_on ? "on" : "off"));
  add("-serial", "chardev:console");
  add("-qmp", fmt::format("unix:{},server=on,wait=off", Escaped(spec.MonitorSocket())));
  add("-chardev",
      fmt::format("socket,id=agent,path={},server=on,wait=off", Escaped(spec.AgentSocket())));
  add("-device", "virtio-serial-device,max_ports=2");
  add("-device", "virtserialport,chardev=agent,name=fraglab.agent");
  if (spec.gdb) {
    add("-chardev",
        fmt::format("socket,id=gdb,path={},server=on,wait=off", Escaped(spec.GdbSocket())));
    add("-gdb", "chardev:gdb");
  }
  // A guest is saved while it is paused, but is to run when it has been restored.
  add("-global", "migration.store-global-state=off");
  if (!spec.state.empty()) {
    add("-incoming", "exec:" + ShellWords({"cat", spec.state}));
  }
  if (!spec.disk.empty()) {
    // Only the guest ever crashes, so its flushes need not reach the host's disk.
    add("-drive", "id=scratch,if=none,format=raw,cache=unsafe,file=" + Escaped(spec.disk));
    add("-device", "virtio-blk-device,drive=scratch,serial=scratch");
  }
  if (!machine.shares.empty()) {
    // What a guest writes there is its own, and ends with it.
    add("-drive", "id=shares,if=none,format=raw,snapshot=on,file=" + Escaped(machine.shares));
    add("-device", "virtio-blk-device,drive=shares,serial=shares");
  }
  for (const int cable : spec.cables) {
    const std::string name = GuestSpec::CableName(cable);
    add("-netdev", fmt::format("stream,id={},server={},addr.type=unix,addr.path={}", name,
                               spec.listens ? "on" : "off", Escaped(spec.sockets / name)));
    add("-device", fmt::format("virtio-net-device,netdev={},mac=52:54:00:00:0{}:0{}", name, cable,
                               spec.listens ? 1 : 2));
  }
  return argv;
}

}  // namespace fraglab
