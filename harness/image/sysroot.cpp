#include "image/sysroot.h"

#include <fmt/format.h>

#include "util/text.h"

namespace fraglab {
namespace {

constexpr int kMaxLinks = 16;

Error MissingLibrary(const fs::path& file, std::string_view detail) {
  return BadInput(fmt::format("{} needs a library that no package in qemu/root.toml has: {}",
                              file.filename().string(), detail));
}

}  // namespace

fs::path Sysroot::Find(const fs::path& path) const {
  fs::path guest = path;
  for (int links = 0; links < kMaxLinks; ++links) {
    fs::path host = folder_ / guest.lexically_normal().relative_path();
    const fs::file_status status = fs::symlink_status(host);
    if (fs::is_regular_file(status)) {
      return host;
    }
    if (!fs::is_symlink(status)) {
      break;
    }
    guest = guest.parent_path() / fs::read_symlink(host);
  }
  throw BadInput(fmt::format("no package in qemu/root.toml has the file {}", path.string()));
}

// The search path is relative, because the loader gives ':' and '$' in it a meaning.
Command Sysroot::Loader(const std::vector<std::string>& arguments) const {
  Command command = {.argv = {Find(kLoader), "--inhibit-cache", "--library-path",
                              "lib/x86_64-linux-gnu:usr/lib/x86_64-linux-gnu:"
                              "usr/lib/x86_64-linux-gnu/ceph"},
                     .cwd = folder_,
                     .env = {{"LD_PRELOAD", std::nullopt}}};
  command.argv.insert(command.argv.end(), arguments.begin(), arguments.end());
  return command;
}

std::vector<fs::path> Sysroot::Libraries(const fs::path& file) const {
  // 0 is a dynamic program, 2 a library.
  if (Capture(Loader({"--verify", fs::absolute(file)})).status == 1) {
    return {};
  }
  const Output listing = Capture(Loader({"--list", fs::absolute(file)}));
  if (listing.status != 0) {
    throw MissingLibrary(file, Continued(listing.err));
  }
  std::vector<fs::path> libraries;
  for (const std::string_view line : Lines(listing.out)) {
    const std::vector<std::string_view> words = Words(line);
    if (words.size() < 3 || words[1] != "=>" || words[0] == kLoader) {
      continue;
    }
    // The loader's last resort is the host's own folders, and no option turns that off.
    if (words[2].starts_with('/')) {
      throw MissingLibrary(file, words[0]);
    }
    libraries.push_back(fs::path("/") / words[2]);
  }
  return libraries;
}

std::vector<std::string> Sysroot::Applets() const {
  const std::string listing = Check(Loader({Find("/bin/busybox"), "--list"}));
  const std::vector<std::string_view> names = Words(listing);
  return {names.begin(), names.end()};
}

}  // namespace fraglab
