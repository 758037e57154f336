// Guests that die, runs that are cut short, and the shell.

#include "tests/e2e/guests.h"

namespace fraglab {
namespace {

using nlohmann::json;
using testing::AllOf;
using testing::HasSubstr;

class Lifetime : public Guests {
 protected:
  json TrialWithFault(const std::string& command) {
    Given("fault.toml", "[expect]\npatched = 'clean'\n[[fault]]\ncommand = '" + command + "'\n");
    EXPECT_EQ(RunFraglab({"fault.toml", "--variant", "patched", "--trials", "1"}), 1);
    return Result()["trials"].at(0);
  }

  // Signals a long run once a trial has finished and more guests are up.
  int Signal(int signal) {
    return SignalWhen(
        {"run", "sparse-write", "--variant", "patched", "--trials", "50"}, signal,
        [&] { return fs::exists(Latest() / "run.json") && !Result()["trials"].empty(); });
  }
};

TEST_F(Lifetime, APanicEndsTheTrialWithItsOops) {
  const json trial = TrialWithFault("echo c >/proc/sysrq-trigger");
  EXPECT_EQ(trial["outcome"], "crashed");
  EXPECT_THAT(trial["reason"], HasSubstr("the server stopped"));
  EXPECT_THAT(trial["oops"], HasSubstr("sysrq_handle_crash"));
  EXPECT_THAT(trial["signature"], testing::EndsWith("sysrq triggered crash in sysrq_handle_crash"));
  EXPECT_THAT(ReadFile(Latest() / trial["events"]),
              AllOf(HasSubstr(R"("event":"fault")"), HasSubstr("free_blocks")));
}

// Cutting the agent's port stands in for a hang: the host sees the same silence.
TEST_F(Lifetime, ASilentGuestIsMadeToShowItsStack) {
  const json trial =
      TrialWithFault("cd /sys/bus/virtio/drivers/virtio_console && echo virtio* >unbind");
  EXPECT_EQ(trial["outcome"], "crashed");
  EXPECT_THAT(trial["reason"], HasSubstr("the server hung"));
  EXPECT_THAT(trial["oops"], AllOf(HasSubstr("NMI"), HasSubstr("Call Trace")));
}

TEST_F(Lifetime, CtrlCKeepsFinishedTrialsAndLeavesNoQemu) {
  EXPECT_EQ(Signal(SIGINT), 130);
  EXPECT_THAT(ProcessesNaming(dir()), testing::IsEmpty());
  EXPECT_EQ(Result()["complete"], false);
  EXPECT_EQ(Result()["trials"].at(0)["outcome"], "clean");
  EXPECT_EQ(Result()["scenarios"].at(0)["verdict"], "inconclusive");
  EXPECT_TRUE(fs::exists(Latest() / "report.html"));
}

TEST_F(Lifetime, SoDoesKill9) {
  env_["TMPDIR"] = dir();
  EXPECT_EQ(Signal(SIGKILL), 128 + SIGKILL);
  EXPECT_TRUE(Eventually([&] { return ProcessesNaming(dir()).empty(); }));
  EXPECT_EQ(Result()["trials"].at(0)["outcome"], "clean");
}

TEST_F(Lifetime, TheShellRunsInTheScenariosGuests) {
  const Output output =
      Fraglab({"shell", "-v"}, "cat /sys/class/net/ib0/mode; grep /mnt /proc/mounts");
  EXPECT_EQ(output.status, 0) << output.err;
  EXPECT_THAT(output.out, AllOf(HasSubstr("connected"), HasSubstr("proto=udp")));
  EXPECT_THAT(output.err, HasSubstr("&& qemu-system-x86_64 "));
}

TEST_F(Lifetime, InitReapsOrphans) {
  EXPECT_EQ(
      Fraglab({"shell"}, "(sleep 0.1 &); sleep 2; grep -ls zombie /proc/[0-9]*/status; echo end")
          .out,
      "end\n");
}

TEST_F(Lifetime, ASnapshotKeepsNoChangeAndServesNoOtherSettings) {
  const std::string script = "ls /mnt; touch /mnt/left; cat /sys/class/net/ib0/mtu";
  EXPECT_EQ(Fraglab({"shell"}, script).out, "65520\n");
  EXPECT_EQ(Fraglab({"shell"}, script).out, "65520\n");
  EXPECT_EQ(Fraglab({"shell", "--set", "link.mtu=9000"}, script).out, "9000\n");
}

TEST_F(Lifetime, GdbKnowsTheKernelAndItsModules) {
  const Output output = Fraglab({"shell", "--gdb"}, R"(
      info address ipoib_cm_send
      break schedule
      continue
      backtrace
      x/s &linux_banner)");
  EXPECT_EQ(output.status, 0) << output.err;
  EXPECT_THAT(output.out,
              AllOf(HasSubstr("\"ipoib_cm_send\" is at 0xffffffff"),
                    testing::ContainsRegex("#0 .* in schedule"), HasSubstr("Linux version")));
}

}  // namespace
}  // namespace fraglab
