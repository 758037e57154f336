#include "campaign/history.h"

#include <fcntl.h>
#include <fmt/chrono.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <algorithm>
#include <ranges>

#include "ownership/runs.h"
#include "report/index.h"
#include "result/json.h"
#include "util/progress.h"
#include "util/regex.h"
#include "util/text.h"

namespace fraglab {
namespace {

// Whatever is left of it: a run's report or trial means that there was a run.json.
bool HoldsARun(const fs::path& folder) {
  std::error_code error;
  const bool found = fs::exists(fs::symlink_status(folder / "run.json", error));
  if (error == std::errc::permission_denied) {
    return folder.filename() != "lost+found";
  }
  const auto is_ours = [](const fs::path& file, Product product) {
    return fs::is_regular_file(file) && !fs::is_empty(file) && IsReplaceable(file, product);
  };
  return found || is_ours(folder / "report.html", Product::kReport) ||
         std::ranges::any_of(fs::directory_iterator(folder / "trials", error),
                             [&](const fs::path& file) { return is_ours(file, Product::kTrial); });
}

NightSummary Unreadable(const fs::path& folder, const std::string& why) {
  struct stat status = {};
  ::stat(folder.c_str(), &status);
  return {.folder = folder.filename(),
          .started = fmt::format("{:%FT%TZ}", fmt::gmtime(status.st_mtime)),
          .standing = ExitCode::kInconclusive,
          .troubles = {{why}}};
}

std::vector<NightSummary> ReadNights(const fs::path& dir) {
  std::vector<NightSummary> nights;
  for (const fs::directory_entry& entry : fs::directory_iterator(dir)) {
    if (!entry.is_directory() ||
        (entry.is_symlink() && fs::canonical(entry).parent_path() == fs::canonical(dir)) ||
        !HoldsARun(entry)) {
      continue;
    }
    try {
      const Run run = LoadRun(entry);
      Require(!run.started.empty() &&
                  !(run.night.plan.empty() && run.variants.empty() && run.scenarios.empty()),
              (entry.path() / "run.json").string() + " describes no run");
      if (!run.night.plan.empty() && run.night.shards == 1) {
        nights.push_back(Summarize(run, entry.path().filename()));
      }
    } catch (const Error& error) {
      Say(fmt::format("a night cannot be read: {}", error.what()));
      nights.push_back(Unreadable(entry, error.what()));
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

// Goes through one plan's nights, newest first.
class Retention {
 public:
  // The last nights, the last that ran a trial, and the last evidence of each finding.
  bool Keeps(const NightSummary& night, size_t keep) {
    const size_t known = findings_.size();
    findings_.insert(night.findings.begin(), night.findings.end());
    const bool recent = nights_++ < keep;
    const bool recent_with_trials = night.trials > 0 && with_trials_++ < keep;
    return recent || recent_with_trials || findings_.size() > known;
  }

 private:
  size_t nights_ = 0;
  size_t with_trials_ = 0;
  std::set<std::string> findings_;
};

// Somebody has set it aside: fraglab and scripts/slurm-nightly name a night by its time.
bool IsACopy(const NightSummary& night, const std::map<std::string, size_t>& starts) {
  return starts.at(night.started) > 1 && !FullMatch(night.folder, R"([\d-]{10}T\d{6}Z(-\d+)?)");
}

void Prune(const fs::path& dir, size_t keep, std::vector<NightSummary>& nights) {
  std::map<std::string, Retention> plans;
  std::map<std::string, size_t> starts;
  for (const NightSummary& night : nights) {
    ++starts[night.started];
  }
  std::vector<NightSummary> kept;
  for (NightSummary& night : std::views::reverse(nights)) {
    const fs::path folder = dir / night.folder;
    if (night.plan.empty() || IsACopy(night, starts) || plans[night.plan].Keeps(night, keep) ||
        UnderWay(folder) || fs::is_symlink(folder)) {
      kept.push_back(std::move(night));
      continue;
    }
    RemoveRun(folder);
    Say(fmt::format("deleted the night in {}, to keep {}{}", folder.string(),
                    Counted(keep, "night"),
                    fs::exists(folder) ? "; the other files there stay" : ""));
  }
  nights.assign(kept.rbegin(), kept.rend());
}

}  // namespace

std::vector<NightSummary> UpdateHistory(const fs::path& dir, size_t keep) {
  Require(fs::is_directory(dir), dir.string() + " is not a directory");
  std::vector<NightSummary> nights = ReadNights(dir);
  Require(!nights.empty(), fmt::format("no directory of {} holds a night", dir.string()));
  RequireReplaceable(dir / "index.html", Product::kIndex);
  if (keep != 0) {
    Prune(dir, keep, nights);
  }
  ReplaceFile(dir / "index.html", IndexHtml(nights));
  Say("the index is " + (dir / "index.html").string());
  return nights;
}

}  // namespace fraglab
