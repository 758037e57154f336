#include <fcntl.h>
#include <fmt/format.h>
#include <sys/resource.h>

#include <algorithm>

#include "bench/bench.h"
#include "util/process.h"
#include "util/text.h"

namespace fraglab {
namespace {

constexpr size_t kRounds = 9;

double Time(const std::vector<std::string>& argv, int status = 0) {
  const Stopwatch clock;
  if (Process({argv}).Wait() != status) {
    throw RigFailure(fmt::format("`{}` did not exit with {}", ShellWords(argv), status));
  }
  return clock.Elapsed().count();
}

void AgainstDd(const std::string& title, const std::vector<std::string>& argv,
               const std::string& file) {
  std::vector<double> ratios;
  while (ratios.size() < kRounds) {
    const double dd = Time({"dd", "if=" + file, "of=/dev/null", "bs=256k"});
    ratios.push_back(Time(argv) / dd);
  }
  std::ranges::sort(ratios);
  fmt::print("{:18} {:.2f} ({:.2f} to {:.2f})\n", title, ratios[kRounds / 2], ratios.front(),
             ratios.back());
}

void PrintMemory() {
  rusage usage{};
  ::getrusage(RUSAGE_CHILDREN, &usage);
  fmt::print("the most memory that any of these took: {}\n", FormatSize(usage.ru_maxrss << 10));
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
  Time({FRAGLAB, "write", file, "--size", "2G", "--journal", journal});
  Time({FRAGLAB, "verify", file});
  fmt::print("\ntime on a cached 2 GiB file, against dd bs=256k: median (range)\n");
  AgainstDd("verify", {FRAGLAB, "verify", file}, file);
  AgainstDd("verify --journal", {FRAGLAB, "verify", file, "--journal", journal}, file);
  AgainstDd("scan", {FRAGLAB, "scan", file}, file);

  WriteSparse(sparse);
  fmt::print("scan of 1 TiB that is nearly all hole: {:.3f} s\n", Time({FRAGLAB, "scan", sparse}));
  fmt::print("the same with --min 1 --json, 2 million runs: {:.1f} s\n",
             Time({FRAGLAB, "scan", sparse, "--min", "1", "--json"}));
  PrintMemory();
}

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

  const TempDir dir;
  const std::string file = dir.path() / "log";
  fmt::print("\ndoctor on a cached 1 GB log: the best of 3, and its time against dd\n");
  for (const auto& [title, piece] : {std::pair{"no failure", usual}, {"only failures", report}}) {
    std::string block;
    while (block.size() < 1'000'000) {
      block += piece;
    }
    const Fd fd = Open(file, O_WRONLY | O_CREAT | O_TRUNC);
    for (int i = 0; i < 1000; ++i) {
      WriteAll(fd.get(), block, file);
    }
    const auto doctor = [&, status = piece == usual ? 0 : 1] {
      return Time({FRAGLAB, "doctor", file}, status);
    };
    const double seconds = std::min({doctor(), doctor(), doctor()});
    fmt::print("{:18} {:.0f} MB/s, {:.1f}\n", title,
               static_cast<double>(block.size()) / 1e3 / seconds,
               seconds / Time({"dd", "if=" + file, "of=/dev/null", "bs=256k"}));
  }
  PrintMemory();
}

}  // namespace fraglab
