#include <fmt/format.h>
#include <termios.h>

#include "cli/commands.h"
#include "cli/run_folder.h"
#include "guest/gdb.h"
#include "kernel/cache.h"
#include "trial/nfs.h"
#include "trial/rig.h"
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
  const Scenario scenario = LoadSubject(options.scenario, options.guests).scenario.Parts().front();
  options.guests.machines.kernels.variants = {options.variant};
  const CacheLock cache;
  const Bootable variant = PrepareVariants(options.guests.machines).at(0);

  const SavedTerminal terminal;
  const std::string script = terminal.valid() ? "" : ReadAll(STDIN_FILENO, "standard input");
  // Kept afterwards: a guest that panics leaves its oops here.
  const fs::path logs = "results/shell";
  CreateResultsFolder(logs.parent_path());
  fs::create_directories(logs);
  Say(fmt::format("booting {} guests as for {}; their consoles are in {}", options.variant,
                  scenario.name, logs.string()));
  Rig rig(scenario, MachineFor(variant, scenario), logs,
          {.interactive = terminal.valid() ? options.guest : "",
           .debugged = options.gdb ? options.guest : "",
           .snapshot = !options.fresh});
  rig.BringUp();
  Say(fmt::format("the server's {} is mounted on the client's {}", kExportDir, kMountDir));
  if (options.gdb) {
    const fs::path commands = fs::absolute(logs / "attach.gdb");
    WriteFile(commands, GdbScript(rig.guest(options.guest), variant.kernel.overlay));
    if (!terminal.valid()) {
      return Relay(Capture({{"gdb", "-nx", "-batch", "-x", commands, "-x", "/dev/stdin"}}, script));
    }
    Say("attach from another terminal with: " + ShellWords({"gdb", "-x", commands}));
  }
  if (!terminal.valid()) {
    return RunScript(rig.guest(options.guest), script);
  }
  Say("`exit` ends both guests");
  rig.guest(options.guest).Shell();
  return ExitCode::kOk;
}

}  // namespace fraglab
