#include <fmt/format.h>
#include <termios.h>

#include "bringup/disks.h"
#include "bringup/nfs.h"
#include "campaign/run_folder.h"
#include "cli/commands.h"
#include "guest/gdb.h"
#include "kernel/cache.h"
#include "scenario/load.h"
#include "trial/testbed.h"
#include "util/progress.h"

namespace fraglab {
namespace {

// QEMU makes the terminal raw, and cannot undo that when it is killed.
class SavedTerminal {
 public:
  SavedTerminal() : valid_(::tcgetattr(STDIN_FILENO, &saved_) == 0) {}
  ~SavedTerminal() {
    if (valid_) {
      ::tcsetattr(STDIN_FILENO, TCSANOW, &saved_);
    }
  }
  bool valid() const { return valid_; }

 private:
  termios saved_ = {};
  bool valid_;
};

ExitCode Relay(const Output& output) {
  Print(output.out);
  WriteAll(STDERR_FILENO, output.err, "standard error");
  return output.status == 0 ? ExitCode::kOk : ExitCode::kFinding;
}

ExitCode RunScript(Guest& guest, const std::string& script) {
  guest.Write("/tmp/script", script);
  return Relay(guest.Capture({"bash", "/tmp/script"}, Seconds::max()));
}

}  // namespace

ExitCode ShellCommand(ShellOptions options) {
  GuestOptions& guests = options.guests;
  guests.machines.kernels.variants = {options.variant};
  Plan plan{.kernels = {{guests.machines.kernels}}, .vm = guests.machines.vm};
  plan.Add(LoadScenario(options.scenario, guests.overrides, guests.case_name), {}, {});
  const Scenario& scenario = plan.experiments[0].scenario.Parts().front();
  const auto role = Parse<Role>(options.guest);
  const CacheLock cache;
  MachineOptions machines = plan.Machines(0);
  machines.kernels.all_modules = true;
  const Bootable variant = PrepareVariants(machines).at(0);

  const SavedTerminal terminal;
  const std::string script = terminal.valid() ? "" : ReadAll(STDIN_FILENO, "standard input");
  // Kept afterwards: a guest that panics leaves its oops here.
  const fs::path logs = "results/shell";
  CreateResultsFolder(logs.parent_path());
  fs::create_directories(logs);
  Say(fmt::format("booting {} guests as for {}; their consoles are in {}", options.variant,
                  scenario.name, logs.string()));
  RealClock clock;
  Testbed testbed(scenario, MachineFor(variant, scenario, /*shares=*/true), logs, clock,
                  {.interactive = terminal.valid() ? std::optional(role) : std::nullopt,
                   .debugged = options.gdb ? std::optional(role) : std::nullopt,
                   .snapshot = !options.fresh});
  testbed.BringUp();
  for (const Topology::Member& member : testbed.guests()) {
    MountShares(*member.guest, scenario);
  }
  Say(fmt::format("the server's {} is mounted on the client's {}", kExportDir, kMountDir));
  if (options.gdb) {
    const fs::path commands = fs::absolute(logs / "attach.gdb");
    WriteFile(commands, GdbScript(testbed[role], variant.kernel.overlay));
    if (!terminal.valid()) {
      return Relay(Capture({{"gdb", "-nx", "-batch", "-x", commands, "-x", "/dev/stdin"}}, script));
    }
    Say("attach from another terminal with: " + ShellWords({"gdb", "-x", commands}));
  }
  if (!terminal.valid()) {
    return RunScript(testbed[role], script);
  }
  Say("`exit` ends both guests");
  testbed[role].Shell();
  return ExitCode::kOk;
}

}  // namespace fraglab
