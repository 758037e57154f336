#include "trial/fio_workload.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>
#include <re2/re2.h>

#include <set>

#include "integrity/writer.h"
#include "trial/nfs.h"
#include "util/text.h"

namespace fraglab {
namespace {

using nlohmann::json;

// A page, which is the least that the client loses.
constexpr uint64_t kBlock = 4096;
const std::string kGate = "/tmp/gate";

std::vector<std::string> Fio(const std::string& folder, const Trial& trial) {
  return {"fio",
          "--output-format=json",
          "--output=/tmp/fio.json",
          "--filename=" + folder + kFile,
          fmt::format("--bs={}", kBlock),
          fmt::format("--randseed={}", trial.seed),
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
  re2::StringPiece rest(messages);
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

}  // namespace

Pending FioWorkload::Begin() {
  const uint64_t from = scenario_.pressure.from;
  std::vector<std::string> argv = Fio(kMountDir, trial_);
  argv.insert(argv.end(), {"--rw=write", "--do_verify=0", "--create_on_open=1", "--end_fsync=1"});
  if (from > 0) {
    argv.insert(argv.end(), {"--name=before", fmt::format("--size={}", from)});
  }
  argv.insert(argv.end(), {"--name=under", "--stonewall", "--exec_prerun=cat " + kGate,
                           fmt::format("--offset={}", from),
                           fmt::format("--size={}", trial_.file_size - from)});
  return rig_.client().Begin({{"op", "program-workload"}, {"argv", argv}, {"gate", kGate}});
}

// fio does not tell an error of fsync from one of write.
void FioWorkload::Record(const json& reply) {
  const json job = JobsOf(rig_.client()).back();
  const int error = job.at("error") != 0 ? job.at("error") : job.value("first_error", json(0));
  trial_.calls = {.fsync = ResultName(error), .close = "ok"};
  trial_.output = reply.at("err");
}

void FioWorkload::Check() {
  Guest& server = rig_.server();
  // A run of zeros may be a few bytes longer than the blocks that were lost.
  RecordDamage(server.Call({{"op", "find-zeros"},
                            {"path", kExportDir + kFile},
                            {"least", kBlock},
                            {"size", trial_.file_size}},
                           CheckLimit()));

  // Given a short file, fio would lay out a new one.
  server.Run({"truncate", "-s", std::to_string(trial_.file_size), kExportDir + kFile});
  std::vector<std::string> argv = Fio(kExportDir, trial_);
  argv.insert(argv.end(), {"--name=verify", "--rw=read", "--readonly"});
  const Output verified = server.Capture(argv, CheckLimit());
  if (JobsOf(server).at(0).at("read").at("io_bytes") != trial_.file_size) {
    throw HarnessError(fmt::format("fio did not read the whole file: {}", Continued(verified.err)));
  }
  const std::vector<Damage> bad = BadBlocks(verified.err);
  trial_.counters["server.fio_bad_blocks"] = std::ssize(bad);

  std::vector<Damage> lost;
  for (const Damage& range : trial_.damage) {
    const uint64_t start = (range.offset + kBlock - 1) / kBlock * kBlock;
    lost.push_back({start, range.end() / kBlock * kBlock - start});
  }
  if (BytesOnlyIn(bad, lost) + BytesOnlyIn(lost, bad) > 0) {
    throw HarnessError(fmt::format("fio and fraglab disagree: only fio finds {}, and only fraglab {}",
                                 FormatSize(BytesOnlyIn(bad, lost)),
                                 FormatSize(BytesOnlyIn(lost, bad))));
  }
}

}  // namespace fraglab
