#include "kernel/meters.h"

#include <algorithm>

#include "kernel/tools.h"
#include "util/paths.h"
#include "util/regex.h"
#include "util/text.h"

namespace fraglab {
namespace {

// What the guests' config comes to.
constexpr double kObjectsPerOption = 1.6;

// Kbuild has a file for each option, and notes which files each object depends on.
double ObjectsToBuild(const fs::path& sources, const fs::path& start, bool cold) {
  const auto find = [&](const fs::path& folder, const char* names) {
    Command command = Tool({"find", folder, "-type", "f", "-name", names, "-printf", "%P\n"});
    if (!cold) {
      command.argv.insert(command.argv.begin() + 2, {"-newer", start});
    }
    return Capture(command).out;
  };
  const fs::path objects = sources / kBuildDir;
  const std::string options = find(objects / "include/config", "[A-Z0-9]*");
  const std::string stale =
      cold ? ""
           : Capture(Tool({"grep", "-rlF", "--file=-", "--include=.*.o.cmd", objects}),
                     find(sources, "*.[chS]"))
                 .out;
  return static_cast<double>(Lines(stale).size()) +
         kObjectsPerOption * static_cast<double>(Lines(options).size());
}

}  // namespace

Meter DiskMeter(uint64_t bytes) {
  const auto room = [] { return static_cast<double>(fs::space(CacheDir()).available); };
  return [room, bytes, before = room()] { return (before - room()) / static_cast<double>(bytes); };
}

Meter BuildMeter(const fs::path& sources, const fs::path& start, const fs::path& log) {
  return [=, cold = !fs::exists(sources / kBuildDir / "vmlinux"), total = 0.0]() mutable {
    static const RE2 compiled(R"(  (CC|AS) +(\[M\] +)?\w[\w/.-]*\.o)");
    const std::string text = ReadFile(log);
    const auto done = static_cast<double>(std::ranges::count_if(
        Lines(text), [](std::string_view line) { return FullMatch(line, compiled); }));
    if (done > 0 && total == 0) {
      total = ObjectsToBuild(sources, start, cold);
    }
    return total > 0 ? done / total : 0;
  };
}

}  // namespace fraglab
