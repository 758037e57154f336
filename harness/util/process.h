// Child processes, started from argument vectors.
#pragma once

#include <sys/types.h>

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "util/clock.h"
#include "util/files.h"

namespace fraglab {

struct Command {
  std::vector<std::string> argv;
  fs::path cwd;
  // Changes to this process's environment; nullopt removes a variable.
  std::map<std::string, std::optional<std::string>> env;
  // -1 is /dev/null.
  int stdin_fd = -1;
  int stdout_fd = -1;
  int stderr_fd = -1;
  // Stay in our process group, as a child that uses the terminal must.
  bool foreground = false;
};

// A running child. Destruction kills its process group, and the child gets
// SIGTERM if the thread that started it dies, even by SIGKILL.
class Process {
 public:
  explicit Process(const Command& command);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  // The exit status as a shell gives it, or nullopt if the child still runs after `limit`.
  std::optional<int> WaitFor(Seconds limit);
  int Wait();
  pid_t pid() const { return pid_; }
  // Of a child that is ending: waits for that, but does not reap it. Any thread may ask.
  bool EndsBySignal() const;

 private:
  void Kill();

  pid_t pid_ = -1;
  bool own_group_;
  std::optional<int> status_;
};

struct Output {
  int status = 0;
  std::string out;
  std::string err;
};

// Runs `command` to its end with `input` on stdin, and collects what it printed.
Output Capture(Command command, std::string_view input = {});
// As Capture, but returns stdout, and a failure is a HarnessError that quotes stderr.
std::string Check(const Command& command, std::string_view input = {});

// A command line that can be pasted into a shell.
std::string ShellWords(const std::vector<std::string>& argv);

}  // namespace fraglab
