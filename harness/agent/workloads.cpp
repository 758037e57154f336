#include "agent/workloads.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <cerrno>
#include <sstream>

#include "agent/pause.h"
#include "agent/watch.h"
#include "integrity/journal.h"
#include "integrity/verify.h"
#include "integrity/writer.h"
#include "scan/runs.h"
#include "util/process.h"

namespace fraglab {

using nlohmann::json;

namespace {

FileSpec SpecOf(const Job& job) {
  return {.seed = job["seed"], .size = job["size"]};
}

History HistoryOf(const Job& job) {
  if (!job.request.contains("journal")) {
    return History({.file = SpecOf(job)});
  }
  std::istringstream journal(job["journal"].get<std::string>());
  return ReadJournal(journal, "the journal");
}

std::function<void(uint64_t)> PauseOf(const Job& job, int access) {
  const uint64_t chunk = job["chunk"];
  const uint64_t pause_at = job.request.value("pause_at", UINT64_MAX);
  const std::string path = job["path"];
  return [=, passed = false](uint64_t offset) mutable {
    if (offset + chunk > pause_at && !std::exchange(passed, true)) {
      // Closing it sends what has been written, so that the pressure begins at this offset.
      Open(path, access);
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

json WriteWorkload(const Job& job) {
  WritePattern(job["path"].get<std::string>(), {.file = SpecOf(job), .chunk = job["chunk"]},
               {.journal_sink = job.stream, .before_write = PauseOf(job, O_WRONLY)});
  return {{"seconds", SinceResume()}};
}

json ReadWorkload(const Job& job) {
  const std::string copy_path = job["copy"];
  const Fd copy = Open(copy_path, O_WRONLY | O_CREAT | O_TRUNC);
  Fd file = Open(job["path"].get<std::string>(), O_RDONLY);
  const auto pause = PauseOf(job, O_RDONLY);
  std::string buffer(job["chunk"].get<size_t>(), 0);
  ssize_t got = 0;
  for (uint64_t offset = 0, step = 0;; offset += got, ++step) {
    pause(offset);
    got = ::read(file.get(), buffer.data(), buffer.size());
    const int error = got < 0 ? errno : 0;
    job.stream(fmt::format("read 0 {} {}\n", step, ResultName(error)));
    if (got <= 0) {
      break;
    }
    WriteAll(copy.get(), {buffer.data(), static_cast<size_t>(got)}, copy_path);
  }
  const int error = ::close(file.Release()) == 0 ? 0 : errno;
  job.stream(fmt::format("close 0 {}\n", ResultName(error)));
  return {{"failed", got < 0}, {"seconds", SinceResume()}};
}

json ProgramWorkload(const Job& job) {
  if (job.request.contains("gate")) {
    PauseAtGate(job["gate"].get<std::string>());
  } else if (job["pauses"]) {
    Pause();
  }
  // A file, as a daemon that the program leaves behind would hold a pipe open, or die of it.
  const TempDir scratch;
  const Fd log = Open(scratch.path() / "output", O_WRONLY | O_CREAT | O_APPEND);
  const Fd printed = Open(scratch.path() / "output", O_RDONLY);
  Process program(
      {.argv = job["argv"], .cwd = "/tmp", .stdout_fd = log.get(), .stderr_fd = log.get()});
  std::optional<int> status;
  while (!status && !job.stop.stop_requested()) {
    status = program.WaitFor(Seconds(0.1));
    StreamAvailable(printed.get(), job);
  }
  return {{"status", status.value_or(-1)}, {"seconds", SinceResume()}};
}

json FindZeros(const Job& job) {
  Reader file(job["path"].get<std::string>(), Reader::View::kCached);
  json ranges = json::array();
  FindZeroRuns(file, job["least"], [&](const Damage& run) { ranges.push_back(Encode(run)); });
  if (const uint64_t size = job["size"]; file.size() < size) {
    ranges.push_back(Encode({file.size(), size - file.size(), DamageKind::kMissing}));
  }
  return {{"damage", ranges}};
}

json Verify(const Job& job) {
  const History history = HistoryOf(job);
  json ranges = json::array();
  try {
    // A trial sets what the client's application sees against what the server's does.
    for (const Damage& range :
         VerifyPattern(job["path"].get<std::string>(), history, Reader::View::kCached)) {
      ranges.push_back(Encode(range));
    }
  } catch (const std::runtime_error& error) {
    return {{"unreadable", error.what()}};
  }
  return {{"damage", ranges}};
}

}  // namespace fraglab
