#include <fmt/format.h>

#include "bench/bench.h"
#include "bench/measure.h"
#include "evidence/counters.h"
#include "guest/qemu_guest.h"

namespace fraglab {

void MeasureFragmenter() {
  const std::string control = "/sys/kernel/debug/memfrag/";
  const TempDir dir;
  QemuGuest guest({.name = "bench",
                   .machine = MachineOf("stock"),
                   .sockets = dir.path(),
                   .console_log = dir.path() / "console"});
  guest.Run({"modprobe", "memfrag"});
  const auto milliseconds = [&](const std::string& order) {
    return 1e3 * SecondsOf([&] { guest.Write(control + "order", order); });
  };
  milliseconds("0");  // pays for QEMU's translations
  fmt::print("\norder  pinned pages  to fragment  to release\n");
  for (const std::string order : {"1", "3", "4", "5"}) {
    const double fragment = milliseconds(order);
    const int64_t pinned = ParseKeyValues(guest.Read(control + "state"))["pinned_pages"];
    fmt::print("{:5} {:13} {:9.0f} ms {:8.0f} ms\n", order, pinned, fragment, milliseconds("0"));
  }
}

}  // namespace fraglab
