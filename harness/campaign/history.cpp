#include "campaign/history.h"

#include <fmt/format.h>

#include <algorithm>

#include "report/index.h"
#include "result/json.h"
#include "util/progress.h"

namespace fraglab {
namespace {

std::vector<NightSummary> ReadNights(const fs::path& dir) {
  std::vector<NightSummary> nights;
  for (const fs::directory_entry& entry : fs::directory_iterator(dir)) {
    if (entry.is_symlink() || !fs::exists(entry.path() / "run.json")) {
      continue;
    }
    try {
      if (const Run run = LoadRun(entry); !run.night.plan.empty() && run.night.shards == 1) {
        nights.push_back(Summarize(run, entry.path().filename()));
      }
    } catch (const Error& error) {
      Say(fmt::format("left out of the index: {}", error.what()));
    }
  }
  std::ranges::sort(
      nights, {}, [](const NightSummary& night) { return std::tie(night.started, night.folder); });
  return nights;
}

}  // namespace

std::vector<NightSummary> UpdateHistory(const fs::path& dir, size_t keep) {
  Require(fs::is_directory(dir), dir.string() + " is not a folder");
  std::vector<NightSummary> nights = ReadNights(dir);
  Require(!nights.empty(), fmt::format("no folder of {} holds a night", dir.string()));
  while (keep != 0 && nights.size() > keep) {
    Say(fmt::format("deleting {}, as only {} nights are kept",
                    (dir / nights.front().folder).string(), keep));
    fs::remove_all(dir / nights.front().folder);
    nights.erase(nights.begin());
  }
  ReplaceFile(dir / "index.html", IndexHtml(nights));
  Say("the index is " + (dir / "index.html").string());
  return nights;
}

}  // namespace fraglab
