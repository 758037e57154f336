#include "agent/workloads.h"

#include <fcntl.h>
#include <nlohmann/json.hpp>

#include <cerrno>
#include <fstream>

#include "agent/pause.h"
#include "integrity/journal.h"
#include "integrity/verify.h"
#include "integrity/writer.h"
#include "scan/runs.h"
#include "util/process.h"

namespace fraglab {

using nlohmann::json;

namespace {

FileSpec SpecOf(const json& request) {
  return {.seed = request.at("seed"), .size = request.at("size")};
}

History HistoryOf(const json& request) {
  if (!request.contains("journal")) {
    return History({.file = SpecOf(request)});
  }
  const std::string path = request["journal"];
  std::ifstream journal(path);
  return ReadJournal(journal, path);
}

std::function<void(uint64_t)> PauseOf(const json& request) {
  const uint64_t chunk = request.at("chunk");
  const uint64_t pause_at = request.value("pause_at", UINT64_MAX);
  return [=, passed = false](uint64_t offset) mutable {
    if (offset + chunk > pause_at && !std::exchange(passed, true)) {
      Pause();
    }
  };
}

json Encode(const Damage& range) {
  return {{"offset", range.offset},
          {"length", range.length},
          {"kind", range.kind},
          {"fate", range.fate}};
}

}  // namespace

json WriteWorkload(const json& request) {
  const WriteResult result =
      WritePattern(request.at("path").get<std::string>(),
                   {.file = SpecOf(request), .chunk = request.at("chunk")},
                   {.journal = request.value("journal", ""), .before_write = PauseOf(request)});
  return {{"write", result.write},
          {"fsync", result.fsync},
          {"close", result.close},
          {"seconds", SinceResume()}};
}

json ReadWorkload(const json& request) {
  const std::string copy_path = request.at("copy");
  const Fd copy = Open(copy_path, O_WRONLY | O_CREAT | O_TRUNC);
  Fd file = Open(request.at("path").get<std::string>(), O_RDONLY);
  const auto pause = PauseOf(request);
  std::string buffer(request.at("chunk").get<size_t>(), 0);
  std::map<std::string, uint64_t> reads;
  json reply;
  ssize_t got = 0;
  for (uint64_t offset = 0;; offset += got) {
    pause(offset);
    got = ::read(file.get(), buffer.data(), buffer.size());
    ++reads[ResultName(got < 0 ? errno : 0)];
    if (got < 0) {
      reply["failed_at"] = offset;
    }
    if (got <= 0) {
      break;
    }
    WriteAll(copy.get(), {buffer.data(), static_cast<size_t>(got)}, copy_path);
  }
  reply["close"] = ResultName(::close(file.Release()) == 0 ? 0 : errno);
  reply["read"] = reads;
  reply["seconds"] = SinceResume();
  return reply;
}

json ProgramWorkload(const json& request) {
  if (request.contains("gate")) {
    PauseAtGate(request["gate"].get<std::string>());
  } else {
    Pause();
  }
  const Output output = Capture({.argv = request.at("argv"), .cwd = "/tmp"});
  return {{"status", output.status},
          {"out", output.out},
          {"err", output.err},
          {"seconds", SinceResume()}};
}

json FindZeros(const json& request) {
  Reader file(request.at("path").get<std::string>(), Reader::View::kCached);
  json ranges = json::array();
  FindZeroRuns(file, request.at("least"),
               [&](const Damage& run) { ranges.push_back(Encode(run)); });
  if (const uint64_t size = request.at("size"); file.size() < size) {
    ranges.push_back(Encode({file.size(), size - file.size(), DamageKind::kMissing}));
  }
  return {{"damage", ranges}};
}

json Verify(const json& request) {
  const History history = HistoryOf(request);
  json ranges = json::array();
  try {
    // A trial sets what the client's application sees against what the server's does.
    for (const Damage& range :
         VerifyPattern(request.at("path").get<std::string>(), history, Reader::View::kCached)) {
      ranges.push_back(Encode(range));
    }
  } catch (const std::runtime_error& error) {
    return {{"unreadable", error.what()}};
  }
  return {{"damage", ranges}};
}

}  // namespace fraglab
