// The writer's record of what each call returned. docs/file-format.md is the specification.
#pragma once

#include <functional>
#include <istream>
#include <mutex>
#include <string>

#include "integrity/history.h"
#include "util/files.h"

namespace fraglab {

// The first line of a `journal` that describes `file`.
std::string JournalGreeting(const fs::path& journal, const fs::path& file);

// Writers may share one. With neither a path nor a sink it records nothing.
class Journal {
 public:
  using Sink = std::function<void(std::string_view)>;

  Journal(const fs::path& path, Sink sink, const fs::path& file, const WritePlan& plan);

  void BeginPass(uint64_t generation);
  // `call` is "write", or "skip" for a deliberate hole.
  void Step(std::string_view call, uint64_t writer, uint64_t step, std::string_view result);
  // `call` is "fsync" or "close".
  void Sync(std::string_view call, uint64_t writer, std::string_view result);
  void End();

 private:
  void Add(const std::string& line, bool durable);

  std::string name_;
  Sink sink_;
  Fd fd_;
  std::mutex mutex_;
};

// Throws a BadInput that names the line. A last line that was cut off is passed over.
History ReadJournal(std::istream& in, const std::string& name);

}  // namespace fraglab
