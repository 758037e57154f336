#include <gtest/gtest.h>

#include "evidence/console.h"

namespace fraglab {
namespace {

std::string Of(const std::string& console) {
  return Signature(FindOops(console).value());
}

TEST(Signature, OneBugHasOneWhateverTheBootOrBuild) {
  EXPECT_EQ(Of("[    5.100000] WARNING: CPU: 0 PID: 77 at net/a.c:12 send_one+0x1c/0x90 [mod]\n"),
            Of("[   91.200000] WARNING: CPU: 1 PID: 9 at net/a.c:15 send_one.cold+0x5/0x20\n"));
  EXPECT_EQ(Of("BUG: unable to handle page fault for address: ffff888001234000\n"
               "RIP: 0010:send_one+0x1c/0x90\n"),
            "BUG: unable to handle page fault for address: N in send_one");
}

TEST(Signature, TheReportersOwnFramesDoNotMakeBugsAlike) {
  const std::string head =
      "Kernel panic - not syncing: stop\n dump_stack_lvl+0x1/0x2\n"
      " panic+0x1/0x2\n ? stale+0x1/0x2\n";
  EXPECT_EQ(Of(head + " one+0x1/0x2\n"), "Kernel panic - not syncing: stop in one");
  EXPECT_EQ(Of(head + " two+0x1/0x2\n"), "Kernel panic - not syncing: stop in two");
}

}  // namespace
}  // namespace fraglab
