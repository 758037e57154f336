// Each fault, in a program and in the middle of a plain write.

#include "tests/e2e/guests.h"

namespace fraglab {
namespace {

constexpr const char* kSettings = R"(
clients = 2
append = "slab_nomerge"
export = { fs = "ext4", size = "96M", lease = 10 }
mount = { version = "4.0", timeo = 10, wsize = "8K", options = "noatime" }
evidence.allocation_failures = 0
expect.stock = "clean"
)";

using Faults = Guests;

// A trial in which nothing ran into its fault is not clean.
TEST_F(Faults, EachFiresInAProgramAndStockKeepsTheRules) {
  std::string text = std::string(kSettings) + "workload.kind = 'program'\n";
  int number = 0;
  for (const char* fault :
       {"reboot server", "reboot client2", "nfsd-restart server", "unplug server",
        "disconnect client2", "disconnect server", "full server", "disk-errors server percent=100",
        "slab client2", "slab client2 caches=tcp percent=50", "netem server delay_ms=2 loss=5",
        "reclaim client2"}) {
    text += "[[case]]\nname = 'c" + std::to_string(++number) + "'\nworkload.program = '''\n" +
            "2a open 3 f w,creat\n2a write 3 0 64K\nfault " + fault + "\n2b open 3 f w\n";
    for (int megabytes = 0; megabytes < (std::string_view(fault).starts_with("reclaim") ? 40 : 1);
         ++megabytes) {
      text += "2b write 3 " + std::to_string(megabytes) + "M 1M\n";
    }
    text += "2b close 3\nheal\n1a open 3 f r\n1a read 3 0 1M\n'''\n";
  }
  EXPECT_EQ(RunFraglab({Given("faults.toml", text), "--trials", "1"}), 0) << Printed();
}

TEST_F(Faults, AWriterOnAHardMountLosesNothingToThem) {
  std::string text = std::string(kSettings) + "pressure.from = '4M'\nworkload.size = '12M'\n";
  for (const char* fault : {"action = 'reboot'", "action = 'nfsd-restart', seconds = 1",
                            "action = 'disconnect', guest = 'client', seconds = 1"}) {
    text += "[[case]]\nname = 'c" + std::to_string(text.size()) + "'\nfault = { early = true, " +
            fault + " }\n";
  }
  EXPECT_EQ(RunFraglab({Given("faults.toml", text), "--trials", "1"}), 0) << Printed();
}

}  // namespace
}  // namespace fraglab
