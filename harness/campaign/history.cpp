#include "campaign/history.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>

#include <algorithm>

#include "report/index.h"
#include "result/json.h"
#include "util/progress.h"
#include "util/text.h"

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

bool UnderWay(const fs::path& night) {
  const Fd lock(::open((night / ".lock").c_str(), O_RDONLY | O_CLOEXEC));
  return lock && ::flock(lock.get(), LOCK_EX | LOCK_NB) != 0;
}

// Each plan keeps its own last nights.
void Prune(const fs::path& dir, size_t keep, std::vector<NightSummary>& nights) {
  std::map<std::string, size_t> left;
  for (const NightSummary& night : nights) {
    ++left[night.plan];
  }
  std::erase_if(nights, [&](const NightSummary& night) {
    if (left[night.plan]-- <= keep || UnderWay(dir / night.folder)) {
      return false;
    }
    Say(fmt::format("deleting {}, as only {} are kept", (dir / night.folder).string(),
                    Counted(keep, "night")));
    fs::remove_all(dir / night.folder);
    return true;
  });
}

}  // namespace

std::vector<NightSummary> UpdateHistory(const fs::path& dir, size_t keep) {
  Require(fs::is_directory(dir), dir.string() + " is not a folder");
  std::vector<NightSummary> nights = ReadNights(dir);
  Require(!nights.empty(), fmt::format("no folder of {} holds a night", dir.string()));
  if (keep != 0) {
    Prune(dir, keep, nights);
  }
  ReplaceFile(dir / "index.html", IndexHtml(nights));
  Say("the index is " + (dir / "index.html").string());
  return nights;
}

}  // namespace fraglab
