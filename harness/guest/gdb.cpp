#include "guest/gdb.h"

#include <fmt/format.h>

#include <algorithm>

#include "util/text.h"

namespace fraglab {
namespace {

// " -s NAME ADDRESS" for each section of the module.
std::string Sections(QemuGuest& guest, const std::string& module) {
  const Output listing = guest.Capture(
      {"sh", "-c", R"(cd "/sys/module/$0/sections" && grep -H . .text* .data* .bss .rodata*)",
       module});
  std::string options;
  for (const std::string_view line : Lines(listing.out)) {
    const size_t colon = line.find(':');
    options += fmt::format(" -s {} {}", line.substr(0, colon), line.substr(colon + 1));
  }
  return options;
}

}  // namespace

std::string GdbScript(QemuGuest& guest, const fs::path& overlay) {
  const GuestSpec& spec = guest.spec();
  const std::string loaded = "\n" + guest.Read("/proc/modules");
  std::string script = fmt::format("set confirm off\nfile {}\n", spec.machine.vmlinux.string());
  for (const fs::path& file : fs::recursive_directory_iterator(overlay / "lib/modules")) {
    std::string module = file.stem();
    std::ranges::replace(module, '-', '_');
    if (file.extension() == ".ko" &&
        loaded.find(fmt::format("\n{} ", module)) != std::string::npos) {
      script += fmt::format("add-symbol-file {}{}\n", file.string(), Sections(guest, module));
    }
  }
  return script + fmt::format("target remote {}\n", spec.GdbSocket().string());
}

}  // namespace fraglab
