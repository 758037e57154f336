#include "image/cpio.h"

#include <archive.h>
#include <archive_entry.h>
#include <fmt/format.h>
#include <sys/stat.h>

#include <memory>

namespace fraglab {

void Cpio::AddFile(const fs::path& path, std::string content) {
  Add(path, {S_IFREG | 0644, std::move(content)});
}

void Cpio::AddCopy(const fs::path& path, const fs::path& from) {
  const bool executable =
      (fs::status(from).permissions() & fs::perms::owner_exec) != fs::perms::none;
  Add(path, {.mode = S_IFREG | (executable ? 0755U : 0644U), .from = from});
}

void Cpio::AddFolder(const fs::path& path) {
  Add(path, {S_IFDIR | 0755});
}

void Cpio::AddLink(const fs::path& path, const fs::path& target) {
  Add(path, {S_IFLNK | 0777, target});
}

void Cpio::AddCharDevice(const fs::path& path, dev_t device) {
  Add(path, {S_IFCHR | 0600, "", device});
}

void Cpio::Add(const fs::path& path, Entry entry) {
  if (path.parent_path().has_relative_path()) {
    AddFolder(path.parent_path());
  }
  // The kernel would drop the entries that do not fit, in silence.
  const auto old = entries_.find(path);
  if (old != entries_.end() && S_ISDIR(old->second.mode) != S_ISDIR(entry.mode)) {
    throw BadInput(fmt::format("the guest's {} is both a directory and a file", path.string()));
  }
  entries_[path] = std::move(entry);
}

void Cpio::Write(const fs::path& file) const {
  const std::unique_ptr<archive, decltype(&archive_write_free)> writer(archive_write_new(),
                                                                       archive_write_free);
  const auto check = [&](la_ssize_t result) {
    if (result < ARCHIVE_OK) {
      throw HarnessError(
          fmt::format("cannot pack the initramfs: {}", archive_error_string(writer.get())));
    }
  };
  check(archive_write_set_format_cpio_newc(writer.get()));
  check(archive_write_open_filename(writer.get(), file.c_str()));
  for (const auto& [path, entry] : entries_) {
    const std::unique_ptr<archive_entry, decltype(&archive_entry_free)> header(archive_entry_new(),
                                                                               archive_entry_free);
    const std::string text = S_ISREG(entry.mode) ? entry.data : "";
    const std::string content = entry.from.empty() ? text : ReadFile(entry.from);
    archive_entry_set_pathname(header.get(), path.relative_path().c_str());
    archive_entry_set_mode(header.get(), entry.mode);
    archive_entry_set_nlink(header.get(), 1);
    archive_entry_set_rdev(header.get(), entry.device);
    archive_entry_set_size(header.get(), std::ssize(content));
    if (S_ISLNK(entry.mode)) {
      archive_entry_set_symlink(header.get(), entry.data.c_str());
    }
    check(archive_write_header(writer.get(), header.get()));
    check(archive_write_data(writer.get(), content.data(), content.size()));
  }
  check(archive_write_close(writer.get()));
}

}  // namespace fraglab
