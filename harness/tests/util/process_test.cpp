#include "util/process.h"

#include <fcntl.h>
#include <poll.h>

#include <array>
#include <csignal>
#include <thread>

#include "tests/util/errors.h"
#include "util/interrupt.h"

namespace fraglab {
namespace {

Command Shell(const std::string& script) {
  return {.argv = {"sh", "-c", script}};
}

// A child and a grandchild that hold a pipe open for as long as either lives.
class Family {
 public:
  explicit Family(const std::string& script = "sleep 60 & echo; wait") {
    std::array<int, 2> ends = {-1, -1};
    EXPECT_EQ(::pipe2(ends.data(), O_CLOEXEC), 0);
    reader_ = Fd(ends[0]);
    const Fd writer(ends[1]);
    Command command = Shell(script);
    command.stdout_fd = writer.get();
    process.emplace(command);
    char started = 0;
    EXPECT_EQ(::read(reader_.get(), &started, 1), 1);
  }

  bool Ends() const {
    pollfd hang_up = {.fd = reader_.get()};
    return ::poll(&hang_up, 1, 20000) == 1;
  }

  std::optional<Process> process;

 private:
  Fd reader_;
};

TEST(Process, CaptureKeepsStreamsAndStatusApart) {
  const Output output = Capture(Shell("cat; echo err >&2; exit 3"), "in");
  EXPECT_EQ(output.out, "in");
  EXPECT_EQ(output.err, "err\n");
  EXPECT_EQ(output.status, 3);
  EXPECT_EQ(Capture(Shell("kill -KILL $$")).status, 128 + SIGKILL);
}

TEST(Process, MoreThanAPipeHoldsDoesNotDeadlock) {
  const std::string input(1 << 20, 'x');
  EXPECT_TRUE(Check({.argv = {"cat"}}, input) == input);
}

TEST(Process, GetsItsFolderAndEnvironment) {
  ::setenv("KEPT", "kept", 1);
  ::setenv("CHANGED", "old", 1);
  ::setenv("REMOVED", "old", 1);
  Command command = Shell("echo $(pwd) $KEPT $CHANGED ${REMOVED-unset}");
  command.cwd = "/";
  command.env = {{"CHANGED", "a=b"}, {"REMOVED", std::nullopt}};
  EXPECT_EQ(Check(command), "/ kept a=b unset\n");
}

TEST(Process, FailuresNameTheCause) {
  EXPECT_THAT([] { Capture({.argv = {"fraglab-absent"}}); },
              Fails(ExitCode::kHarnessError, "cannot run fraglab-absent: No such file"));
  EXPECT_THAT([] { Capture({.argv = {"true"}, .cwd = "/fraglab-absent"}); },
              Fails(ExitCode::kHarnessError, "cannot run true in /fraglab-absent: No such file"));
  EXPECT_THAT([] { Check(Shell("echo why >&2; exit 7")); },
              Fails(ExitCode::kHarnessError, "status 7: why"));
}

TEST(Process, DestructionEndsGrandchildren) {
  Family family;
  EXPECT_EQ(family.process->WaitFor(Seconds(0.01)), std::nullopt);
  family.process.reset();
  EXPECT_TRUE(family.Ends());
}

TEST(Process, ChildEndsWithTheThreadThatStartedIt) {
  std::optional<Family> family;
  std::thread([&] { family.emplace("echo; exec sleep 60"); }).join();
  EXPECT_EQ(family->process->WaitFor(Seconds(20)), 128 + SIGTERM);
}

TEST(Process, ShellWordsComeBackFromAShellUnchanged) {
  const std::string line =
      ShellWords({"printf", "[%s]", "", "a b", "it's", "$HOME", "*", "~", "\n"});
  EXPECT_EQ(Check(Shell(line)), "[][a b][it's][$HOME][*][~][\n]");
  EXPECT_EQ(ShellWords({"qemu", "-M", "microvm,acpi=off"}), "qemu -M microvm,acpi=off");
}

// The flag cannot be cleared, so these run in a process of their own.
int StatusAfter(int signal) {
  CatchInterrupts();
  Family family;
  ThrowIfInterrupted();
  std::raise(signal);
  try {
    family.process->WaitFor(Seconds(20));
  } catch (const Error& error) {
    family.process.reset();
    return Interrupted() && family.Ends() ? static_cast<int>(error.code()) : 1;
  }
  return 0;
}

TEST(Interrupt, EndsAWaitWithAnError) {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    EXPECT_EXIT(::_exit(StatusAfter(signal)), testing::ExitedWithCode(130), "") << signal;
  }
}

}  // namespace
}  // namespace fraglab
