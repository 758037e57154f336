#include "util/resources.h"

#include <sched.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <optional>
#include <vector>

#include "util/text.h"

namespace fraglab {
namespace {

constexpr uint64_t kUnlimited = UINT64_MAX;

// Which files there are depends on the cgroup's version and controllers.
std::string ReadIfThere(const fs::path& path) {
  try {
    return ReadFile(path);
  } catch (const Error&) {
    return "";
  }
}

// None for "max" and "-1", which are how the two versions say that there is no limit.
std::optional<uint64_t> NumberAt(std::string_view text, size_t index = 0) {
  const std::vector<std::string_view> words = Words(text);
  uint64_t number = 0;
  if (index >= words.size() ||
      std::from_chars(words[index].begin(), words[index].end(), number).ec != std::errc()) {
    return std::nullopt;
  }
  return number;
}

std::optional<uint64_t> NumberAfter(std::string_view text, std::string_view key) {
  const std::vector<std::string_view> words = Words(text);
  return NumberAt(text, std::ranges::find(words, key) - words.begin() + 1);
}

bool ListHas(std::string_view list, const std::string& item) {
  return ("," + std::string(list) + ",").find("," + item + ",") != std::string::npos;
}

// mountinfo writes a space or a backslash in octal, and systemd's names have backslashes.
fs::path MountinfoPath(std::string_view word) {
  std::string path(word);
  for (size_t at = 0; (at = path.find('\\', at)) != std::string::npos; ++at) {
    path.replace(at, 4, 1, static_cast<char>(std::stoi(path.substr(at + 1, 3), nullptr, 8)));
  }
  return path;
}

// From lines of ID:CONTROLLERS:PATH. Version 2 is the one with no controllers.
fs::path OwnCgroup(std::string_view memberships, const std::string& controller) {
  for (std::string_view line : Lines(memberships)) {
    line.remove_prefix(line.find(':') + 1);
    if (ListHas(line.substr(0, line.find(':')), controller)) {
      return line.substr(line.find(':') + 1);
    }
  }
  return {};
}

// The directories of our cgroups and of their ancestors: Slurm limits the job, and runs us below.
std::vector<fs::path> Cgroups(const fs::path& root, const std::string& controller) {
  const std::string memberships = ReadIfThere(root / "proc/self/cgroup");
  const std::string mounts = ReadIfThere(root / "proc/self/mountinfo");
  std::vector<fs::path> cgroups;
  for (const std::string_view line : Lines(mounts)) {
    const std::vector<std::string_view> words = Words(line);
    const bool v1 = line.find(" - cgroup ") != line.npos && ListHas(words.back(), controller);
    if (!v1 && line.find(" - cgroup2 ") == line.npos) {
      continue;
    }
    // A container mounts only its own part of the hierarchy.
    const fs::path below =
        OwnCgroup(memberships, v1 ? controller : "").lexically_relative(MountinfoPath(words.at(3)));
    if (below.empty() || *below.begin() == "..") {
      continue;
    }
    cgroups.push_back(root / MountinfoPath(words.at(4)).relative_path());
    for (const fs::path& name : below) {
      cgroups.push_back(cgroups.back() / name);
    }
  }
  return cgroups;
}

uint64_t MemoryLeftIn(const fs::path& cgroup) {
  const auto number = [&](const char* name) { return NumberAt(ReadIfThere(cgroup / name)); };
  const std::string stat = ReadIfThere(cgroup / "memory.stat");
  // Above memory.high a guest is throttled, which would look like a stall.
  const uint64_t limit = std::min(
      {number("memory.max").value_or(kUnlimited), number("memory.high").value_or(kUnlimited),
       number("memory.limit_in_bytes").value_or(kUnlimited),
       NumberAfter(stat, "hierarchical_memory_limit").value_or(kUnlimited)});
  const std::optional<uint64_t> v1_usage = number("memory.usage_in_bytes");
  const uint64_t usage = v1_usage.value_or(number("memory.current").value_or(0));
  // Not "file" or "cache", which count tmpfs too.
  const std::string prefix = v1_usage ? "total_" : "";
  const uint64_t cache = NumberAfter(stat, prefix + "active_file").value_or(0) +
                         NumberAfter(stat, prefix + "inactive_file").value_or(0);
  return limit - std::min(limit, usage - std::min(usage, cache));
}

}  // namespace

uint64_t CoreQuota(const fs::path& root) {
  uint64_t cores = kUnlimited;
  for (const fs::path& cgroup : Cgroups(root, "cpu")) {
    const std::string limit = ReadIfThere(cgroup / "cpu.max") +
                              ReadIfThere(cgroup / "cpu.cfs_quota_us") +
                              ReadIfThere(cgroup / "cpu.cfs_period_us");
    const std::optional<uint64_t> quota = NumberAt(limit, 0);
    if (const uint64_t period = NumberAt(limit, 1).value_or(0); quota && period > 0) {
      cores = std::min(cores, std::max<uint64_t>(1, *quota / period));
    }
  }
  return cores;
}

unsigned UsableCores() {
  // The call fails unless there is room for every possible CPU, and one set holds 1024.
  std::array<cpu_set_t, 8> sets = {};
  if (::sched_getaffinity(0, sizeof sets, sets.data()) != 0) {
    return 1;
  }
  return std::min<uint64_t>(CPU_COUNT_S(sizeof sets, sets.data()), CoreQuota("/"));
}

uint64_t UsableMemory(const fs::path& root) {
  uint64_t bytes =
      NumberAfter(ReadIfThere(root / "proc/meminfo"), "MemAvailable:").value_or(0) * 1024;
  for (const fs::path& cgroup : Cgroups(root, "memory")) {
    bytes = std::min(bytes, MemoryLeftIn(cgroup));
  }
  return bytes;
}

uint64_t UsableMemory() {
  return UsableMemory("/");
}

}  // namespace fraglab
