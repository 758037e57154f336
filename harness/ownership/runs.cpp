#include "ownership/runs.h"

#include <algorithm>
#include <array>

#include "result/json.h"
#include "util/regex.h"

namespace fraglab {
namespace {

using Part = std::pair<const char*, Product>;

constexpr std::array kReports = {Part{"report.html", Product::kReport},
                                 Part{"junit.xml", Product::kJunit},
                                 Part{"results.ktap", Product::kKtap}};

// None through a symbolic link, which leads to files that are not this run's.
std::vector<fs::path> Children(const fs::path& folder) {
  if (!fs::is_directory(fs::symlink_status(folder))) {
    return {};
  }
  return {fs::directory_iterator(folder), {}};
}

bool HoldsOnly(const fs::path& path, Product product) {
  if (!fs::is_directory(fs::symlink_status(path))) {
    return IsReplaceable(path, product);
  }
  return std::ranges::all_of(Children(path),
                             [&](const fs::path& child) { return HoldsOnly(child, product); });
}

// The files that a trial's commands left, by the trial's own list.
void RemoveOutputs(const fs::path& run, const fs::path& record) {
  const fs::path top = fs::path(record).replace_extension(".output");
  if (record.extension() != ".json" || Children(top).empty() ||
      !IsReplaceable(record, Product::kTrial)) {
    return;
  }
  const std::string inside = fs::canonical(top).native() + "/";
  for (const std::string& output : LoadTrial(record).outputs) {
    if (const fs::path file = fs::weakly_canonical(run / output);
        file.native().starts_with(inside)) {
      ::unlink(file.c_str());
    }
  }
}

void RemoveAllOurs(const fs::path& folder, Product product) {
  for (const fs::path& child : Children(folder)) {
    // Those of a guest that never spoke are empty.
    const bool log = child.extension() == ".log" || child.native().ends_with(".events.jsonl");
    if (fs::is_directory(child)) {
      RemoveAllOurs(child, product);
    } else if (log || (fs::is_regular_file(child) && fs::file_size(child) > 0)) {
      RemoveOurs(child, product);
    }
  }
  ::rmdir(folder.c_str());
}

}  // namespace

void RequireReplaceableReports(const fs::path& folder) {
  for (const auto& [name, product] : kReports) {
    RequireReplaceable(folder / name, product);
  }
}

std::vector<fs::path> PartsOfRun(const fs::path& folder) {
  RequireReplaceable(folder / "run.json", Product::kRun);
  RequireReplaceableReports(folder);
  // There may be consoles, and no run.json.
  for (const auto& [name, product] :
       {Part{"consoles", Product::kConsole}, Part{"trials", Product::kTrial}}) {
    if (!fs::exists(folder / "run.json") && !HoldsOnly(folder / name, product)) {
      RequireReplaceable(folder / name, product);
    }
  }
  std::vector<fs::path> parts;
  for (const char* name :
       {"report.html", "junit.xml", "results.ktap", "consoles", "trials", "run.json"}) {
    if (fs::exists(fs::symlink_status(folder / name))) {
      parts.push_back(folder / name);
    }
  }
  return parts;
}

void RemoveConsoles(const fs::path& folder) {
  RemoveAllOurs(folder, Product::kConsole);
}

void RemoveRun(const fs::path& folder) {
  if (fs::is_symlink(folder) || !fs::exists(folder / "run.json") ||
      !IsReplaceable(folder / "run.json", Product::kRun)) {
    return;
  }
  const std::vector<fs::path> shards = Children(folder / "shards");
  std::ranges::for_each(shards, RemoveRun);
  for (const fs::path& log : Children(folder / "logs")) {
    if (!shards.empty() && FullMatch(log.filename().native(), R"((build|merge|shard-\d+)\.log)")) {
      fs::remove(log);
    }
  }
  RemoveConsoles(folder / "consoles");
  for (const fs::path& record : Children(folder / "trials")) {
    RemoveOutputs(folder, record);
  }
  RemoveAllOurs(folder / "trials", Product::kTrial);
  for (const auto& [name, product] : kReports) {
    RemoveOurs(folder / name, product);
  }
  // Last, so that a removal that is cut short can be taken up again.
  RemoveOurs(folder / "run.json", Product::kRun);
  RemoveOurs(folder / ".lock", Product::kLock);
  for (const fs::path& empty : {folder / "shards", folder / "logs", folder}) {
    ::rmdir(empty.c_str());
  }
}

}  // namespace fraglab
