#include "doctor/snapshot.h"

#include <fmt/format.h>

#include <algorithm>
#include <deque>

#include "util/text.h"

namespace fraglab::doctor {
namespace {

// Where `path` leads for a process whose root is `root`. It may not exist.
fs::path Within(const fs::path& root, const fs::path& path) {
  constexpr int kMostLinks = 40;
  std::deque<fs::path> rest(path.begin(), path.end());
  fs::path done;
  for (int links = 0; !rest.empty();) {
    const fs::path step = std::move(rest.front());
    rest.pop_front();
    if (step == "/") {
      done.clear();
    } else if (step == "..") {
      done = done.parent_path();
    } else if (step.empty() || step == ".") {
      continue;
    } else if (fs::is_symlink(root / done / step)) {
      Require(++links <= kMostLinks, "its symbolic links form a loop");
      const fs::path target = fs::read_symlink(root / done / step);
      rest.insert(rest.begin(), target.begin(), target.end());
    } else {
      done /= step;
    }
  }
  return root / done;
}

class Collector {
 public:
  explicit Collector(fs::path root) : root_(std::move(root)) {}

  Snapshot Collect() {
    for (const std::string& pattern : TablePatterns()) {
      const std::vector<fs::path> paths = Expand(pattern);
      for (const fs::path& path : paths) {
        if (pattern != kModuleLists || paths.size() == 1 || IsOfTheRunningKernel(path)) {
          Try(path, [&] { TakeTable(path); });
        }
      }
    }
    for (const std::string& pattern : LogPatterns()) {
      for (const fs::path& path : Expand(pattern)) {
        Try(path, [&] {
          // Such as syslog-ng.
          if (!fs::is_directory(Within(root_, path)) ||
              path.filename().native().find('-') == std::string::npos) {
            snapshot_.log_files[path] = RegularFile(path);
          }
        });
      }
    }
    return std::move(snapshot_);
  }

 private:
  // In sysfs, the attributes of a link that is down give errors, and copies have dangling links.
  void Try(const fs::path& path, const std::function<void()>& read) {
    std::string reason;
    try {
      read();
    } catch (const fs::filesystem_error& error) {
      reason = error.code().message();
    } catch (const Error& error) {
      reason = error.what();
    }
    const std::string note = fmt::format("{} was not read: {}", path.string(), reason);
    if (!reason.empty() && (*path.begin() != "sys" || reason.ends_with("Permission denied")) &&
        std::ranges::count(snapshot_.unread, note) == 0) {
      snapshot_.unread.push_back(note);
    }
  }

  std::vector<fs::path> Expand(const fs::path& pattern) {
    std::vector<fs::path> found = {""};
    for (const fs::path& part : pattern) {
      std::vector<fs::path> next;
      for (const fs::path& parent : found) {
        Try(parent.empty() ? "." : parent, [&] { AddChildren(parent, part, next); });
      }
      found = std::move(next);
    }
    std::ranges::sort(found);
    return found;
  }

  void AddChildren(const fs::path& parent, const std::string& part, std::vector<fs::path>& found) {
    const fs::path folder = Within(root_, parent);
    Require(fs::exists(folder) || parent.empty() || *parent.begin() == "proc", kLeadsNowhere);
    if (!fs::is_directory(folder)) {
      return;
    }
    if (part.find_first_of("*?[@") == std::string::npos) {
      if (fs::exists(fs::symlink_status(folder / part))) {
        found.push_back(parent / part);
      }
      return;
    }
    for (const fs::path& child : fs::directory_iterator(folder)) {
      if (MatchesAny({part}, child.filename())) {
        found.push_back(parent / child.filename());
      }
    }
  }

  fs::path RegularFile(const fs::path& path) const {
    fs::path file = Within(root_, path);
    Require(fs::exists(file), kLeadsNowhere);
    Require(fs::is_regular_file(file), "it is not a regular file");
    return file;
  }

  bool IsOfTheRunningKernel(const fs::path& module_list) const {
    const auto release = snapshot_.tables.find("proc/sys/kernel/osrelease");
    return release != snapshot_.tables.end() &&
           module_list.parent_path().filename() == Trim(release->second);
  }

  void TakeTable(const fs::path& path) {
    if (path.filename() == ".") {
      snapshot_.tables[path] = "";
      return;
    }
    const fs::path file = RegularFile(path);
    Require(bytes_ + fs::file_size(file) <= kMostTableBytes,
            fmt::format("the tables are over {} together", FormatSize(kMostTableBytes)));
    std::string content = ReadFile(file);
    bytes_ += content.size();
    snapshot_.tables[path] = std::move(content);
  }

  static constexpr const char* kLeadsNowhere = "it is a link to nothing within this tree";

  fs::path root_;
  Snapshot snapshot_;
  size_t bytes_ = 0;
};

}  // namespace

Snapshot TakeSnapshot(const fs::path& root) {
  return Collector(root).Collect();
}

}  // namespace fraglab::doctor
