#include "agent/system.h"

#include <fcntl.h>
#include <sys/mount.h>
#include <sys/wait.h>

#include <cstdlib>
#include <sstream>

#include "util/process.h"

namespace fraglab {

void StartSystem() {
  // By default the root may take half of what was free at boot, which a read workload's copy
  // exceeds.
  if (::mount("", "/", "", MS_REMOUNT, "size=100%") != 0) {
    throw SystemError("cannot resize the root");
  }
  Mount("devtmpfs", "dev", "/dev");
  Mount("proc", "proc", "/proc");
  Mount("sysfs", "sys", "/sys");
  Mount("debugfs", "debug", "/sys/kernel/debug");
  Mount("tracefs", "trace", "/sys/kernel/tracing");
  // For bash's process substitution, and for the log of kselftest's runner.
  fs::create_directory_symlink("/proc/self/fd", "/dev/fd");
  fs::create_symlink("fd/0", "/dev/stdin");
  fs::create_symlink("fd/1", "/dev/stdout");
  fs::create_symlink("fd/2", "/dev/stderr");
  ::setenv("PATH", "/usr/sbin:/usr/bin:/sbin:/bin", 1);
}

void ReapOrphans() {
  while (true) {
    if (::waitpid(-1, nullptr, __WNOTHREAD) < 0) {
      std::this_thread::sleep_for(Seconds(0.25));
    }
  }
}

void Mount(const std::string& type, const std::string& source, const std::string& target,
           const std::string& options) {
  // The options that mount(8) turns into flags, and no file system knows.
  static const std::map<std::string_view, unsigned long> known = {{"defaults", 0},
                                                                  {"bind", MS_BIND},
                                                                  {"nosuid", MS_NOSUID},
                                                                  {"nodev", MS_NODEV},
                                                                  {"noexec", MS_NOEXEC},
                                                                  {"noatime", MS_NOATIME},
                                                                  {"nodiratime", MS_NODIRATIME},
                                                                  {"relatime", MS_RELATIME},
                                                                  {"strictatime", MS_STRICTATIME},
                                                                  {"_netdev", 0}};
  unsigned long flags = 0;
  std::string data;
  std::istringstream list(options);
  for (std::string option; std::getline(list, option, ',');) {
    if (const auto flag = known.find(option); flag != known.end()) {
      flags |= flag->second;
    } else {
      data += (data.empty() ? "" : ",") + option;
    }
  }
  fs::create_directories(target);
  if (::mount(source.c_str(), target.c_str(), type.c_str(), flags, data.c_str()) != 0) {
    throw SystemError("cannot mount " + source + " with '" + options + "'");
  }
}

void RunConsoleShell() {
  const Fd console = Open("/dev/ttyS0", O_RDWR | O_NOCTTY);
  // setsid -c makes the console the controlling terminal, so that Ctrl-C works.
  Process({.argv = {"setsid", "-c", "bash", "--norc"},
           .env = {{"PS1", "\\h:\\w# "}},
           .stdin_fd = console.get(),
           .stdout_fd = console.get(),
           .stderr_fd = console.get(),
           .foreground = true})
      .Wait();
}

}  // namespace fraglab
