// What the command line asked for.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "campaign/slots.h"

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
  bool fresh = false;
};

struct ShellOptions {
  GuestOptions guests;
  std::string scenario = "sparse-write";
  std::string variant = "patched";
  std::string guest = "client";
  bool gdb = false;
  bool fresh = false;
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

struct ReportOptions {
  fs::path dir;
  bool text = false;
  std::string kcidb_origin;
};

struct MergeOptions {
  std::vector<fs::path> shards;
  fs::path out;
};

struct HistoryOptions {
  fs::path dir;
  unsigned keep = 0;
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

}  // namespace fraglab
