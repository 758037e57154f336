// For tests that boot real guests, with kernels from the user's cache.
#pragma once

#include <fcntl.h>
#include <nlohmann/json.hpp>

#include <csignal>
#include <thread>

#include "tests/e2e/fraglab.h"

namespace fraglab {

// The processes whose command line names `folder`, as each QEMU's does for its console log.
inline std::vector<pid_t> ProcessesNaming(const fs::path& folder) {
  std::vector<pid_t> found;
  for (const fs::path& entry : fs::directory_iterator("/proc")) {
    try {
      if (ReadFile(entry / "cmdline").find(folder) != std::string::npos) {
        found.push_back(std::stoi(entry.filename()));
      }
    } catch (const std::exception&) {
      // Ignored: not a process, or it has just ended.
    }
  }
  return found;
}

inline bool Eventually(const std::function<bool()>& holds) {
  for (const Stopwatch waited; !holds(); std::this_thread::sleep_for(Seconds(0.1))) {
    if (waited.Elapsed() > Seconds(300)) {
      return false;
    }
  }
  return true;
}

class Guests : public FraglabTest {
 protected:
  // `fraglab run ARGUMENTS`, with its progress shown. Returns the exit code.
  int RunFraglab(std::vector<std::string> arguments) {
    arguments.insert(arguments.begin(), "run");
    Command command = Invocation(arguments);
    const Fd out = Open(dir() / "stdout", O_WRONLY | O_CREAT | O_TRUNC);
    command.stdout_fd = out.get();
    command.stderr_fd = STDERR_FILENO;
    return Process(command).Wait();
  }

  // Signals fraglab once `ready` holds and guests are up. Returns the exit code.
  int SignalWhen(const std::vector<std::string>& arguments, int signal,
                 const std::function<bool()>& ready) {
    Command command = Invocation(arguments);
    command.argv.insert(command.argv.begin(), {"sh", "-c", R"(echo $$ >pid; exec "$@")", "sh"});
    Process run(command);
    EXPECT_TRUE(Eventually([&] { return ready() && ProcessesNaming(dir()).size() >= 2; }));
    ::kill(std::stoi(ReadFile(dir() / "pid")), signal);
    return run.Wait();
  }

  std::string Printed() const { return ReadFile(dir() / "stdout"); }
  fs::path Latest() const { return dir() / "results/latest"; }
  nlohmann::json Result() const { return nlohmann::json::parse(ReadFile(Latest() / "run.json")); }
};

}  // namespace fraglab
