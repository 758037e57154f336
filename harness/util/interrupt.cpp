#include "util/interrupt.h"

#include <poll.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <csignal>
#include <cstdio>
#include <thread>

#include "util/clock.h"
#include "util/error.h"

namespace fraglab {
namespace {

constexpr std::array kInterrupts = {SIGINT, SIGTERM, SIGHUP};
constexpr Seconds kTimeToUnwind(1);

std::atomic<bool> interrupted = false;

void StopChild(pid_t child, int signal) {
  ::kill(child, signal);
  for (const Stopwatch waited; waited.Elapsed() < kTimeToUnwind;) {
    if (::waitpid(child, nullptr, WNOHANG) == child) {
      return;
    }
    std::this_thread::sleep_for(Seconds(0.005));
  }
  ::kill(child, SIGKILL);
  // A pipe that nobody reads may be the very thing that hangs.
  pollfd err = {.fd = STDERR_FILENO, .events = POLLOUT};
  if (::poll(&err, 1, 0) == 1 && err.revents == POLLOUT) {
    std::fprintf(stderr,
                 "fraglab: interrupted; process %d is killed, but may stay until its I/O ends\n",
                 child);
  }
}

// Returns the code to exit with. The `signals` are blocked.
int Supervise(pid_t child, const sigset_t& signals) {
  int status = 0;
  while (::waitpid(child, &status, WNOHANG) != child) {
    if (const int signal = ::sigwaitinfo(&signals, nullptr); signal > 0 && signal != SIGCHLD) {
      StopChild(child, signal);
      return static_cast<int>(ExitCode::kInterrupted);
    }
  }
  if (WIFEXITED(status)) {
    return WEXITSTATUS(status);
  }
  // Or our core dump would replace the child's.
  ::prctl(PR_SET_DUMPABLE, 0);
  std::raise(WTERMSIG(status));
  return 128 + WTERMSIG(status);
}

}  // namespace

void CatchInterrupts() {
  struct sigaction action = {};
  action.sa_handler = [](int) { interrupted = true; };
  for (const int signal : kInterrupts) {
    ::sigaction(signal, &action, nullptr);
  }
}

bool Interrupted() {
  return interrupted;
}

void ThrowIfInterrupted() {
  if (interrupted) {
    throw Error(ExitCode::kInterrupted, "interrupted");
  }
}

void ContinueInChild() {
  sigset_t signals;
  sigset_t before;
  ::sigemptyset(&signals);
  ::sigaddset(&signals, SIGCHLD);
  for (const int signal : kInterrupts) {
    ::sigaddset(&signals, signal);
  }
  // If whoever started us ignores it, the child's status would be thrown away.
  std::signal(SIGCHLD, SIG_DFL);
  ::sigprocmask(SIG_BLOCK, &signals, &before);
  const pid_t parent = ::getpid();
  const pid_t child = ::fork();
  if (child > 0) {
    ::_exit(Supervise(child, signals));
  }
  // A host that has no process to spare is still worth checking, so a failure only goes on.
  if (child == 0) {
    ::prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (::getppid() != parent) {
      std::raise(SIGKILL);
    }
  }
  ::sigprocmask(SIG_SETMASK, &before, nullptr);
  ThrowIfInterrupted();
}

}  // namespace fraglab
