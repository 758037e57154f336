#include "bench/bench.h"
#include "bench/measure.h"

namespace fraglab {
namespace {

void Show(const std::vector<std::string>& arguments) {
  const TempDir dir;
  Command command = Fraglab(dir.path(), arguments);
  command.stdout_fd = STDOUT_FILENO;
  CostOf(command, 0);
}

}  // namespace

void MeasureOutcomes(const std::string& base) {
  Show({"run", "sparse-write", "sparse-write-ipv6", "nfsd-read-stall", "receive-stall", "--kernel",
        base});
}

void MeasureMasksAndMtus() {
  Show({"run", "gfp-history", "--trials", "3"});
  Show({"run", "mtu-sweep", "--trials", "1"});
}

}  // namespace fraglab
