// usage: fraglab-bench [files|logs|send-cost|throughput|workarounds]...

#include <algorithm>
#include <cstdio>
#include <set>

#include "bench/bench.h"
#include "kernel/cache.h"
#include "util/interrupt.h"
#include "util/text.h"

namespace fraglab {
namespace {

void Measure(std::set<std::string> parts) {
  const std::set<std::string> known = {"files", "logs", "send-cost", "throughput", "workarounds"};
  if (!std::ranges::includes(known, parts)) {
    throw BadInput("usage: fraglab-bench [files|logs|send-cost|throughput|workarounds]...");
  }
  parts = parts.empty() ? known : parts;
  if (parts.erase("files") > 0) {
    MeasureFiles();
  }
  if (parts.erase("logs") > 0) {
    MeasureLogs();
  }
  if (parts.empty()) {
    return;
  }
  const CacheLock cache;
  const std::vector<Bootable> variants =
      PrepareVariants({.kernels = {.variants = {"stock", "patched"}}});
  const Machine& patched = variants[1].machine;
  if (parts.contains("send-cost")) {
    MeasureSendCost(variants[0].machine, patched);
  }
  if (parts.contains("throughput")) {
    MeasureThroughput(patched);
  }
  if (parts.contains("workarounds")) {
    MeasureWorkarounds(patched);
  }
}

}  // namespace
}  // namespace fraglab

int main(int argc, char** argv) {
  try {
    fraglab::CatchInterrupts();
    fraglab::Measure({argv + 1, argv + argc});
  } catch (const fraglab::Error& error) {
    std::fprintf(stderr, "fraglab-bench: %s\n", fraglab::Printable(error.what()).c_str());
    return static_cast<int>(error.code());
  }
}
