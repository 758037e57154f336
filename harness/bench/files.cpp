#include <fcntl.h>
#include <fmt/format.h>

#include <algorithm>

#include "bench/bench.h"
#include "bench/measure.h"
#include "util/text.h"

namespace fraglab {
namespace {

constexpr size_t kRounds = 9;

void AgainstDd(const std::string& title, const std::vector<std::string>& argv,
               const std::string& file) {
  std::vector<double> ratios;
  uint64_t memory = 0;
  while (ratios.size() < kRounds) {
    const double dd = SecondsOfDd(file, true);
    const Cost cost = CostOf({argv}, 0);
    ratios.push_back(cost.seconds / dd);
    memory = std::max(memory, cost.memory);
  }
  fmt::print("{:18} {}, {}\n", title, MedianAndRange(ratios), FormatSize(memory));
}

// A page of data in each GiB, and a zero in every 16th byte of the first 32 MiB.
void WriteSparse(const fs::path& path) {
  const Fd fd = Open(path, O_WRONLY | O_CREAT);
  std::string page(4096, 'x');
  for (size_t i = 0; i < page.size(); i += 16) {
    page[i] = '\0';
  }
  for (int i = 0; i < 8192; ++i) {
    WriteAll(fd.get(), page, path);
  }
  for (off_t gib = 1; gib < 1024; ++gib) {
    ::lseek(fd.get(), gib << 30, SEEK_SET);
    WriteAll(fd.get(), page, path);
  }
  fs::resize_file(path, uint64_t{1} << 40);
}

}  // namespace

void MeasureFiles() {
  const TempDir dir;
  const std::string file = dir.path() / "file";
  const std::string journal = dir.path() / "journal";
  const std::string sparse = dir.path() / "sparse";
  CostOf({{FRAGLAB, "write", file, "--size", "2G", "--journal", journal}}, 0);
  CostOf({{FRAGLAB, "verify", file}}, 0);
  fmt::print("\ntime on a 2 GiB file, against dd bs=1M iflag=direct: median (range), memory\n");
  AgainstDd("verify", {FRAGLAB, "verify", file}, file);
  AgainstDd("verify --journal", {FRAGLAB, "verify", file, "--journal", journal}, file);
  AgainstDd("scan", {FRAGLAB, "scan", file}, file);

  WriteSparse(sparse);
  fmt::print("scan of 1 TiB that is nearly all hole: {:.3f} s\n",
             CostOf({{FRAGLAB, "scan", sparse}}, 1).seconds);
  const Cost runs = CostOf({{FRAGLAB, "scan", sparse, "--min", "1", "--json"}}, 1);
  fmt::print("the same with --min 1 --json, 2 million runs: {:.1f} s, {}\n", runs.seconds,
             FormatSize(runs.memory));
}

}  // namespace fraglab
