// What the command line asked for.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "campaign/slots.h"
#include "integrity/plan.h"

namespace fraglab {

// What all commands share that leave a run folder.
struct Session {
  std::optional<unsigned> jobs;
  std::optional<uint64_t> seed;
  fs::path out;
  bool json = false;
  std::string program;
  std::string command_line;
};

struct RunOptions {
  Session session;
  GuestOptions guests;
  std::vector<std::string> scenarios;
  std::optional<bool> suites;
  std::vector<std::string> suite_names;
  std::optional<unsigned> trials;
};

struct ShellOptions {
  GuestOptions guests;
  std::string scenario = "sparse-write";
  std::string variant = "patched";
  std::string guest = "client";
};

struct NightlyOptions {
  Session session;
  std::string plan;
  std::string accelerator = "auto";
  std::string shard = "1/1";
  std::string budget;
  bool resume = false;
  bool build_only = false;
};

struct BisectOptions {
  Session session;
  GuestOptions guests = {.machines = {.kernels = {.source = "."}}};
  std::string scenario = "sparse-write";
  std::string variant;
  std::vector<std::string> bad;
  double rate = 0.5;
  fs::path known;
  double confidence = 0.99;
};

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

}  // namespace fraglab
