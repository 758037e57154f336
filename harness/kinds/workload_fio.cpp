// fio writes the file. On the server, fio and the search of `fraglab scan` both look for damage,
// and it is a harness error if they differ.
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <set>

#include "bringup/nfs.h"
#include "integrity/writer.h"
#include "kinds/workloads.h"
#include "spec/kinds.h"
#include "util/regex.h"
#include "util/text.h"

namespace fraglab {
namespace {

using nlohmann::json;

// A page, which is the least that the client loses.
constexpr uint64_t kBlock = 4096;
const std::string kGate = "/tmp/gate";

std::vector<std::string> Fio(const std::string& folder, uint64_t seed) {
  return {"fio",
          "--output-format=json",
          "--output=/tmp/fio.json",
          "--filename=" + folder + kFile,
          fmt::format("--bs={}", kBlock),
          fmt::format("--randseed={}", seed),
          "--thread",
          "--fallocate=none",
          "--verify=crc32c",
          "--verify_state_save=0",
          "--continue_on_error=all"};
}

json JobsOf(Guest& guest) {
  const std::string text = guest.Read("/tmp/fio.json");
  // Its notes come first, in the same file.
  return json::parse(text.substr(std::min(text.find("{\n"), text.size()))).at("jobs");
}

// fio names each block that fails on a line of its own, and some on two.
std::vector<Damage> BadBlocks(const std::string& messages) {
  static const RE2 failure(R"(at file \S+ offset (\d+), length)");
  std::set<uint64_t> offsets;
  re2::StringPiece rest = PieceOf(messages);
  for (uint64_t offset = 0; RE2::FindAndConsume(&rest, failure, &offset);) {
    offsets.insert(offset);
  }
  std::vector<Damage> blocks;
  blocks.reserve(offsets.size());
  for (const uint64_t offset : offsets) {
    blocks.push_back({offset, kBlock});
  }
  return blocks;
}

class FioWorkload : public Workload {
 public:
  using Workload::Workload;

  Pending Begin() override {
    const uint64_t from = trial_.scenario.pressure.from;
    std::vector<std::string> argv = Fio(kMountDir, trial_.seed);
    argv.insert(argv.end(), {"--rw=write", "--do_verify=0", "--create_on_open=1", "--end_fsync=1"});
    if (from > 0) {
      argv.insert(argv.end(), {"--name=before", fmt::format("--size={}", from)});
    }
    argv.insert(argv.end(),
                {"--name=under", "--stonewall", "--exec_prerun=cat " + kGate,
                 fmt::format("--offset={}", from), fmt::format("--size={}", size() - from)});
    return BeginStreaming(trial_, trial_.client(),
                          {{"op", "program-workload"}, {"argv", argv}, {"gate", kGate}}, AsPrinted);
  }

  // fio does not tell an error of fsync from one of write.
  void Ended(const json& /*reply*/) override {
    const json job = JobsOf(trial_.client()).back();
    const int error = job.at("error") != 0 ? job.at("error") : job.value("first_error", json(0));
    trial_.log.Add(trial_.client().name(),
                   event::Returned{fmt::format("fsync 0 {}\nclose 0 ok\n", ResultName(error))});
  }

  void Check() override {
    Guest& server = trial_.server();
    const std::vector<Damage> zeros = DamageIn(server.Call(
        {{"op", "find-zeros"}, {"path", kExportDir + kFile}, {"least", kBlock}, {"size", size()}},
        CheckLimit(trial_)));
    trial_.log.Add(server.name(), event::Verified{zeros});
    const std::vector<Damage> bad = FindBadBlocks();
    trial_.log.Add(server.name(), event::Counted{{{"fio_bad_blocks", std::ssize(bad)}}});

    // A run of zeros may be a few bytes longer than the blocks that were lost.
    std::vector<Damage> lost;
    for (const Damage& range : zeros) {
      const uint64_t start = (range.offset + kBlock - 1) / kBlock * kBlock;
      lost.push_back({start, range.end() / kBlock * kBlock - start});
    }
    if (BytesOnlyIn(bad, lost) + BytesOnlyIn(lost, bad) > 0) {
      throw HarnessError(
          fmt::format("fio and fraglab disagree: only fio finds {}, and only fraglab {}",
                      FormatSize(BytesOnlyIn(bad, lost)), FormatSize(BytesOnlyIn(lost, bad))));
    }
  }

 private:
  uint64_t size() const { return trial_.scenario.workload.size; }

  std::vector<Damage> FindBadBlocks() const {
    Guest& server = trial_.server();
    // Given a short file, fio would lay out a new one.
    server.Run({"truncate", "-s", std::to_string(size()), kExportDir + kFile});
    std::vector<std::string> argv = Fio(kExportDir, trial_.seed);
    argv.insert(argv.end(), {"--name=verify", "--rw=read", "--readonly"});
    const Output verified = server.Capture(argv, CheckLimit(trial_));
    if (JobsOf(server).at(0).at("read").at("io_bytes") != size()) {
      throw HarnessError(
          fmt::format("fio did not read the whole file: {}", Continued(verified.err)));
    }
    return BadBlocks(verified.err);
  }
};

Rules FioRules(const Scenario& scenario) {
  return {{scenario.workload.size % kBlock == 0 && scenario.pressure.from % kBlock == 0,
           "fio needs workload.size and pressure.from to be multiples of 4K"}};
}

}  // namespace

// Debian's fio brings the libraries of Ceph and Gluster, and the root is in memory twice at boot.
extern const WorkloadKind kFioWorkload = {.name = "fio",
                                          .tells_calls = false,
                                          .root = "fio",
                                          .root_memory = 160 << 20,
                                          .rules = FioRules,
                                          .make = MakeWorkload<FioWorkload>};

}  // namespace fraglab
