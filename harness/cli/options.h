// What the command line asked for.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "campaign/campaign.h"
#include "scenario/keys.h"

namespace fraglab {

// What a command line says about the guests.
struct GuestOptions {
  MachineOptions machines;
  std::vector<std::string> overrides;
  std::string case_name;
};

struct SuiteOptions {
  std::optional<bool> wanted;
  std::vector<std::string> names;

  // `usual` are those that run if the command line says nothing.
  std::vector<SuiteSpec> Chosen(std::vector<SuiteSpec> usual) const {
    if (!wanted && names.empty()) {
      return usual;
    }
    return wanted.value_or(true) ? LoadSuites(names) : std::vector<SuiteSpec>();
  }
};

struct RunOptions {
  Session session;
  GuestOptions guests;
  std::vector<std::string> scenarios;
  std::vector<std::string> command;  // what follows "--"
  SuiteOptions suites;
  std::optional<unsigned> trials;
  bool fresh = false;
  bool dry_run = false;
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
  VmOptions vm;
  KernelRequest kernels;
  SuiteOptions suites;
  std::string budget;
  bool build_only = false;
  bool dry_run = false;
};

struct HuntOptions {
  Session session;
  GuestOptions guests;
  std::string variant;
  std::string budget = "10m";
  fs::path known;
  unsigned trials = kMostTrials;
  bool first = false;
  bool dry_run = false;
};

struct CleanOptions {
  bool dry_run = false;
};

struct CheckOptions {
  std::vector<std::string> names;
  std::vector<std::string> overrides;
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
