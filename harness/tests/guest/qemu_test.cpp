#include "guest/qemu.h"

#include <gmock/gmock.h>

#include "guest/qmp.h"
#include "util/process.h"

namespace fraglab {
namespace {

using testing::HasSubstr;
using testing::Not;

TEST(Qemu, TheOnlyNetworkIsAUnixSocket) {
  const std::string line =
      ShellWords(QemuCommand({.name = "client", .cables = {0}, .sockets = "/s"}));
  EXPECT_THAT(line, HasSubstr(" -nodefaults "));
  EXPECT_THAT(line,
              HasSubstr("-netdev stream,id=cable0,server=off,addr.type=unix,addr.path=/s/cable0"));
  EXPECT_THAT(ShellWords(QemuCommand({.name = "alone"})), Not(HasSubstr("-netdev")));
}

TEST(Qemu, ACommaInAPathStartsNoOption) {
  EXPECT_THAT(ShellWords(QemuCommand({.name = "a", .console_log = "/x,mux=on/log"})),
              HasSubstr("logfile=/x,,mux=on/log"));
}

TEST(Qemu, AGuestHasRoomToUnpackItsRoot) {
  const TempDir dir;
  const GuestSpec spec = {.name = "a", .machine = {.initramfs = dir.path() / "cpio"}};
  WriteFile(spec.machine.initramfs, "");
  EXPECT_THAT(ShellWords(QemuCommand(spec)), HasSubstr(" -m 256M "));
  fs::resize_file(spec.machine.initramfs, 100 << 20);
  EXPECT_THAT(ShellWords(QemuCommand(spec)), HasSubstr(" -m 332M "));
}

TEST(Qemu, AnswersThroughQmp) {
  const TempDir dir;
  const fs::path socket = dir.path() / "qmp";
  Process qemu({{"qemu-system-x86_64", "-machine", "none", "-display", "none", "-nodefaults",
                 "-qmp", "unix:" + socket.string() + ",server=on,wait=off"}});
  // An event comes before this reply.
  while (!AskQemu(socket, "stop")) {
    ASSERT_FALSE(qemu.WaitFor(Seconds(0.02)));
  }
  const auto ask = [&](const char* command) {
    return AskQemu(socket, command).value_or(nlohmann::json()).dump();
  };
  EXPECT_THAT(ask("query-status"), HasSubstr(R"("status":"paused")"));
  EXPECT_THAT(ask("nonesuch"), HasSubstr("CommandNotFound"));
}

}  // namespace
}  // namespace fraglab
