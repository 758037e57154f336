#include <fcntl.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "bench/bench.h"
#include "bench/measure.h"
#include "util/text.h"

namespace fraglab {

void MeasureLogs() {
  const std::string prefix = "Aug 24 10:00:00 node-17 kernel: [123456.789012] ";
  std::string report =
      prefix + "nfsd: page allocation failure: order:4, mode:0x40820(GFP_ATOMIC|__GFP_COMP)\n" +
      prefix + "Call Trace:\n";
  for (int frame = 0; frame < 20; ++frame) {
    report += fmt::format("{} {}_{}+0x1a2/0x3b0\n", prefix,
                          frame < 8 ? "__alloc_pages" : "tcp_sendmsg", frame);
  }
  const std::string usual =
      prefix + "audit: type=1400 operation=\"open\" name=\"/etc/hosts\" pid=4021\n";
  // One line in eleven is for a rule, and no two of those are alike.
  std::string cluster;
  for (int line = 0; line < 50000; ++line) {
    cluster +=
        fmt::format("Aug 24 10:00:00 node-{} kernel: [123456.789012] {}", line % 500,
                    line % 11 == 0 ? fmt::format("ib0: transmit timeout: latency {} msecs\n", line)
                                   : usual.substr(prefix.size()));
  }

  const TempDir dir;
  const std::string file = dir.path() / "log";
  fmt::print("\ndoctor on a cached 1 GB log: the best of 3, its time against dd, memory\n");
  for (const auto& [title, piece] :
       {std::pair{"no failure", usual}, {"only failures", report}, {"500 sick hosts", cluster}}) {
    std::string block;
    while (block.size() < 1'000'000) {
      block += piece;
    }
    const Fd fd = Open(file, O_WRONLY | O_CREAT | O_TRUNC);
    const size_t blocks = 1'000'000'000 / block.size();
    for (size_t i = 0; i < blocks; ++i) {
      WriteAll(fd.get(), block, file);
    }
    const auto doctor = [&, status = piece == usual ? 0 : 1] {
      return CostOf({{FRAGLAB, "doctor", file}}, status);
    };
    const std::array costs = {doctor(), doctor(), doctor()};
    const Cost best = std::ranges::min(costs, {}, &Cost::seconds);
    fmt::print("{:18} {:.0f} MB/s, {:.1f}, {}\n", title,
               static_cast<double>(block.size() * blocks) / 1e6 / best.seconds,
               best.seconds / SecondsOfDd(file, false), FormatSize(best.memory));
  }
}

}  // namespace fraglab
