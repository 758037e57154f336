#include "integrity/writer.h"

#include <fcntl.h>

#include <atomic>
#include <cstring>

#include "integrity/journal.h"
#include "integrity/output.h"
#include "util/interrupt.h"
#include "util/parallel.h"

namespace fraglab {
namespace {

class Workload {
 public:
  Workload(const fs::path& path, const WritePlan& plan, const WriteOptions& options)
      : path_(path),
        plan_(plan),
        options_(options),
        journal_(options.journal, options.journal_sink, path, plan) {}

  WriteResult Run() {
    for (uint64_t generation = 0; generation < plan_.generations && !stopped_; ++generation) {
      journal_.BeginPass(generation);
      if (generation == 0 || plan_.truncate) {
        Empty();
      }
      RunParallel(
          plan_.writers, [&](size_t writer) { Pass(writer, generation); }, plan_.writers);
    }
    journal_.End();
    result_.stopped = stopped_;
    return result_;
  }

 private:
  void Empty() const {
    const Fd fd = Open(path_, O_WRONLY | O_CREAT | O_TRUNC, ExitCode::kBadInput);
    if (plan_.io == Io::kMmap && ::ftruncate(fd.get(), static_cast<off_t>(plan_.file.size)) != 0) {
      throw SystemError("cannot extend " + path_.string());
    }
  }

  void Pass(uint64_t writer, uint64_t generation) {
    ChunkOutput output(path_, plan_);
    for (uint64_t step = 0; step * plan_.writers + writer < plan_.Chunks() && !stopped_; ++step) {
      ThrowIfInterrupted();
      const uint64_t index = plan_.ChunkAt(step * plan_.writers + writer);
      if (plan_.IsHole(index, generation)) {
        journal_.Step("skip", writer, step, "ok");
      } else {
        if (options_.before_write) {
          options_.before_write(index * plan_.chunk);
        }
        NoteWrite(writer, step, output.Write(index, generation));
      }
      if (plan_.sync_every != 0 && (step + 1) % plan_.sync_every == 0) {
        NoteSync("fsync", writer, output.Sync(), result_.fsync);
      }
    }
    if (plan_.fsync) {
      NoteSync("fsync", writer, output.Sync(), result_.fsync);
    }
    NoteSync("close", writer, output.Close(), result_.close);
  }

  void NoteWrite(uint64_t writer, uint64_t step, int error) {
    journal_.Step("write", writer, step, ResultName(error));
    const std::scoped_lock lock(mutex_);
    ++result_.write[ResultName(error)];
    // After a failed append, the rest would land in the wrong place.
    NoteError(error, plan_.careful || plan_.order == Order::kAppend);
  }

  void NoteSync(const char* call, uint64_t writer, int error, std::string& first) {
    journal_.Sync(call, writer, ResultName(error));
    const std::scoped_lock lock(mutex_);
    if (first.empty() || first == "ok") {
      first = ResultName(error);
    }
    NoteError(error, plan_.careful);
  }

  void NoteError(int error, bool stop) {
    if (error != 0) {
      result_.failed = true;
      stopped_ = stopped_ || stop;
    }
  }

  const fs::path& path_;
  const WritePlan& plan_;
  const WriteOptions& options_;
  Journal journal_;
  std::mutex mutex_;
  std::atomic<bool> stopped_ = false;
  WriteResult result_;
};

}  // namespace

std::string ResultName(int error) {
  if (error == 0) {
    return "ok";
  }
  const char* name = ::strerrorname_np(error);
  return name != nullptr ? name : "E" + std::to_string(error);
}

WriteResult WritePattern(const fs::path& path, const WritePlan& plan, const WriteOptions& options) {
  plan.Validate();
  return Workload(path, plan, options).Run();
}

}  // namespace fraglab
