// The workload: an application that carries out a plan, and notes what it is told.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>

#include "integrity/plan.h"
#include "util/files.h"

namespace fraglab {

struct WriteOptions {
  fs::path journal;
  // Is given the journal's lines, if it has no file.
  std::function<void(std::string_view)> journal_sink;
  // Called by each writer before each chunk, to pace it or to change the conditions.
  std::function<void(uint64_t offset)> before_write;
};

// "ok" for 0, or the errno's name.
std::string ResultName(int error);

// What the application was told.
struct WriteResult {
  std::map<std::string, uint64_t> write;  // result -> chunks
  std::string fsync;                      // the first error, or "ok"; empty if never called
  std::string close;
  bool failed = false;   // some call did
  bool stopped = false;  // and so the plan was given up
};

// Creates or truncates `path`, and writes it. Throws for a bad plan, or if the file cannot be
// opened or truncated, or the journal written.
WriteResult WritePattern(const fs::path& path, const WritePlan& plan,
                         const WriteOptions& options = {});

}  // namespace fraglab
