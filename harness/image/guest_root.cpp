#include "image/guest_root.h"

#include <sys/sysmacros.h>

#include <fstream>

#include "util/regex.h"
#include "util/text.h"

namespace fraglab {
namespace {

bool IsElf(const fs::path& file) {
  std::string magic(4, '\0');
  std::ifstream(file).read(magic.data(), std::ssize(magic));
  return magic == "\177ELF";
}

void Copy(Cpio& root, const Sysroot& packages, const fs::path& from, const fs::path& to) {
  if (from.extension() != ".ko" && IsElf(from)) {
    for (const fs::path& library : packages.Libraries(from)) {
      if (!root.Contains(library)) {
        root.AddCopy(library, packages.Find(library));
      }
    }
  }
  root.AddCopy(to, from);
}

void AddUserland(Cpio& root, const RootSpec& spec, const Sysroot& packages) {
  const auto take = [&](const fs::path& path) { Copy(root, packages, packages.Find(path), path); };
  const fs::path bin = "/bin";
  root.AddCopy(Sysroot::kLoader, packages.Find(Sysroot::kLoader));
  for (const std::string& applet : packages.Applets()) {
    root.AddLink(bin / applet, "busybox");
  }
  take(bin / "busybox");
  for (const std::string& program : spec.programs) {
    root.AddLink(bin / fs::path(program).filename(), program);
    take(program);
  }
  for (const std::string& file : spec.files) {
    take(file);
  }
  for (const std::string& folder : spec.folders) {
    root.AddFolder(folder);
  }
  for (const auto& [path, target] : spec.links) {
    root.AddLink(path, target);
  }
  for (const auto& [path, text] : spec.texts) {
    root.AddFile(path, text);
  }
}

void AddEntry(Cpio& root, const fs::directory_entry& entry, const fs::path& path) {
  if (entry.is_symlink()) {
    root.AddLink(path, fs::read_symlink(entry));
  } else if (entry.is_directory()) {
    root.AddFolder(path);
  } else {
    root.AddCopy(path, entry);
  }
}

void AddOverlay(Cpio& root, const Sysroot& packages, const fs::path& overlay) {
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(overlay)) {
    const fs::path path = "/" / entry.path().lexically_relative(overlay);
    if (fs::is_regular_file(entry.symlink_status())) {
      Copy(root, packages, entry, path);
    } else {
      AddEntry(root, entry, path);
    }
  }
}

// The user's packages are taken whole, but for what is only there to be read.
void AddPackages(Cpio& root, const fs::path& packages) {
  static const RE2 unneeded(
      R"(/\.versions|/usr/share/(doc|man|info|locale|lintian|zoneinfo)|.*/gconv)");
  for (fs::recursive_directory_iterator entry(packages), end; entry != end; ++entry) {
    const fs::path path = "/" / entry->path().lexically_relative(packages);
    if (FullMatch(path.native(), unneeded)) {
      entry.disable_recursion_pending();
    } else if (!root.Contains(path) || path.parent_path() == "/bin") {
      AddEntry(root, *entry, path);
    }
  }
}

}  // namespace

std::map<std::string, fs::path> HostLibraries(const fs::path& program) {
  std::map<std::string, fs::path> libraries = {{"ld.so", fs::canonical(Sysroot::kLoader)}};
  // Not those that need more than the guest's processor has.
  const std::string listing =
      Check({.argv = {Sysroot::kLoader, "--glibc-hwcaps-mask", "", "--list", fs::absolute(program)},
             .env = {{"LD_PRELOAD", std::nullopt}}});
  static const RE2 library(R"(\s*([^/\s]+) => (/.*) \(0x\w+\))");
  for (const std::string_view line : Lines(listing)) {
    if (std::string name, path; FullMatch(line, library, &name, &path)) {
      libraries[name] = fs::canonical(path);
    }
  }
  return libraries;
}

Cpio AssembleRoot(const RootSpec& spec, const Sysroot& packages, const fs::path& overlay,
                  const fs::path& init, const fs::path& whole_packages) {
  Cpio root;
  // The kernel opens it for init before anything can mount /dev.
  root.AddCharDevice("/dev/console", makedev(5, 1));
  AddUserland(root, spec, packages);
  if (!whole_packages.empty()) {
    AddPackages(root, whole_packages);
  }
  AddOverlay(root, packages, overlay);
  // Whatever the host's C library is, the agent cannot run on an older one.
  root.AddCopy("/init", init);
  for (const auto& [name, path] : HostLibraries(init)) {
    root.AddCopy("/host/" + name, path);
  }
  return root;
}

}  // namespace fraglab
