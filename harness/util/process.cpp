#include "util/process.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <thread>

#include "util/interrupt.h"
#include "util/text.h"

namespace fraglab {
namespace {

std::vector<std::string> Environment(const Command& command) {
  std::vector<std::string> entries;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string text = *entry;
    if (!command.env.contains(text.substr(0, text.find('=')))) {
      entries.push_back(text);
    }
  }
  for (const auto& [name, value] : command.env) {
    if (value) {
      entries.push_back(name + "=" + *value);
    }
  }
  return entries;
}

std::vector<char*> Pointers(const std::vector<std::string>& strings) {
  std::vector<char*> pointers;
  pointers.reserve(strings.size() + 1);
  for (const std::string& text : strings) {
    pointers.push_back(const_cast<char*>(text.c_str()));
  }
  pointers.push_back(nullptr);
  return pointers;
}

Fd MemoryFile(std::string_view content = {}) {
  Fd fd(::memfd_create("fraglab", MFD_CLOEXEC));
  if (!fd) {
    throw SystemError("memfd_create");
  }
  WriteAll(fd.get(), content, "a child's input");
  ::lseek(fd.get(), 0, SEEK_SET);
  return fd;
}

std::string Content(const Fd& fd) {
  ::lseek(fd.get(), 0, SEEK_SET);
  return ReadAll(fd.get(), "a child's output");
}

}  // namespace

// fork, because posix_spawn cannot set a parent-death signal.
Process::Process(const Command& command) : own_group_(!command.foreground) {
  const std::vector<std::string> environment = Environment(command);
  const std::vector<char*> envp = Pointers(environment);
  const std::vector<char*> argv = Pointers(command.argv);
  const Fd null = Open("/dev/null", O_RDWR);
  const std::array streams = {command.stdin_fd, command.stdout_fd, command.stderr_fd};

  std::array<int, 2> ends;
  if (::pipe2(ends.data(), O_CLOEXEC) != 0) {
    throw SystemError("pipe");
  }
  const Fd exec_result(ends[0]);
  Fd exec_report(ends[1]);
  pid_ = ::fork();
  if (pid_ < 0) {
    throw SystemError("fork");
  }
  if (pid_ == 0) {
    if (own_group_) {
      ::setpgid(0, 0);
    }
    ::prctl(PR_SET_PDEATHSIG, SIGTERM);
    for (int target = 0; target < 3; ++target) {
      ::dup2(streams[target] < 0 ? null.get() : streams[target], target);
    }
    if (command.cwd.empty() || ::chdir(command.cwd.c_str()) == 0) {
      ::execvpe(argv[0], argv.data(), envp.data());
    }
    const int cause = errno;
    ::_exit(::write(exec_report.get(), &cause, sizeof cause) < 0 ? 126 : 127);
  }
  ::close(exec_report.Release());
  int cause = 0;
  if (TEMP_FAILURE_RETRY(::read(exec_result.get(), &cause, sizeof cause)) > 0) {
    Kill();
    errno = cause;
    throw SystemError("cannot run " + command.argv[0] +
                      (command.cwd.empty() ? "" : " in " + command.cwd.string()));
  }
}

Process::~Process() {
  if (!status_) {
    Kill();
  }
}

void Process::Kill() {
  ::kill(own_group_ ? -pid_ : pid_, SIGKILL);
  TEMP_FAILURE_RETRY(::waitpid(pid_, nullptr, 0));
}

std::optional<int> Process::WaitFor(Seconds limit) {
  const Stopwatch waited;
  while (!status_) {
    int status = 0;
    if (::waitpid(pid_, &status, WNOHANG) == pid_) {
      status_ = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
      break;
    }
    ThrowIfInterrupted();
    if (waited.Elapsed() >= limit) {
      break;
    }
    std::this_thread::sleep_for(std::clamp(waited.Elapsed() / 10, Seconds(0.001), Seconds(0.05)));
  }
  return status_;
}

bool Process::EndsBySignal() const {
  siginfo_t info = {};
  return ::waitid(P_PID, pid_, &info, WEXITED | WNOWAIT) == 0 && info.si_code != CLD_EXITED;
}

int Process::Wait() {
  return *WaitFor(Seconds::max());
}

Output Capture(Command command, std::string_view input) {
  const Fd in = MemoryFile(input);
  const Fd out = MemoryFile();
  const Fd err = MemoryFile();
  command.stdin_fd = in.get();
  command.stdout_fd = out.get();
  command.stderr_fd = err.get();
  const int status = Process(command).Wait();
  return {status, Content(out), Content(err)};
}

std::string Check(const Command& command, std::string_view input) {
  Output output = Capture(command, input);
  if (output.status != 0) {
    throw HarnessError(fmt::format("`{}` failed with status {}: {}", ShellWords(command.argv),
                                   output.status, Continued(output.err)));
  }
  return std::move(output.out);
}

std::string ShellWords(const std::vector<std::string>& argv) {
  const auto plain = [](unsigned char c) {
    return std::isalnum(c) != 0 ||
           std::string_view("%+,-./:=@_").find(char(c)) != std::string::npos;
  };
  std::string line;
  for (const std::string& word : argv) {
    line += line.empty() ? "" : " ";
    if (!word.empty() && std::ranges::all_of(word, plain)) {
      line += word;
      continue;
    }
    line += '\'';
    for (const char c : word) {
      line += c == '\'' ? std::string("'\\''") : std::string(1, c);
    }
    line += '\'';
  }
  return line;
}

}  // namespace fraglab
