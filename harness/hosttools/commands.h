// The commands that need no guest and none of the project's files, and so run on any host.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "integrity/plan.h"
#include "report/file_results.h"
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

struct VerifyOptions {
  std::vector<fs::path> files;
  fs::path journal;
  std::optional<FileSpec> file;
  FileOutput output;
};

struct ScanOptions {
  std::vector<fs::path> paths;
  std::optional<uint64_t> least;
  fs::path against;
  FileOutput output;
};

ExitCode WriteCommand(const WriteCommandOptions& options, bool json);
ExitCode VerifyCommand(const VerifyOptions& options);
ExitCode ScanCommand(const ScanOptions& options);
ExitCode DoctorCommand(const DoctorOptions& options);

}  // namespace fraglab
