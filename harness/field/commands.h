// The commands that need no guest and none of the project's files, and so run on any host.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "integrity/plan.h"
#include "util/files.h"

namespace fraglab {

struct DoctorOptions {
  std::vector<std::string> files;
  fs::path root;
  fs::path collect;
  fs::path scenario;
  std::optional<std::string> interval;
  std::string wait;
  std::string timeout = "60";
  bool json = false;
};

struct WriteCommandOptions {
  fs::path file;
  WritePlan plan;
  fs::path journal;
  bool force = false;
};

struct FileOutput {
  bool json = false;
  fs::path html;
};

struct VerifyOptions {
  std::vector<fs::path> files;
  fs::path journal;
  std::optional<FileSpec> file;
  bool uncached = false;
  FileOutput output;
};

struct ScanOptions {
  std::vector<fs::path> paths;
  uint64_t least = 4096;
  fs::path against;
  FileOutput output;
};

ExitCode WriteCommand(const WriteCommandOptions& options, bool json);
ExitCode VerifyCommand(const VerifyOptions& options);
ExitCode ScanCommand(const ScanOptions& options);
ExitCode DoctorCommand(const DoctorOptions& options);

}  // namespace fraglab
