#include "doctor/inputs.h"

#include <archive.h>
#include <archive_entry.h>
#include <fcntl.h>
#include <fmt/format.h>

#include <memory>

#include "doctor/tables.h"
#include "util/interrupt.h"
#include "util/text.h"

namespace fraglab::doctor {
namespace {

using Archive = std::unique_ptr<archive, int (*)(archive*)>;

constexpr size_t kBlock = 256 << 10;
constexpr size_t kLargestBundle = 64 << 20;
// Tables are looked for in this much of a file. All of it is read as a log.
constexpr size_t kTableBytes = 1 << 20;

Error Broken(archive* handle, const std::string& name, ExitCode code = ExitCode::kBadInput) {
  const char* reason = archive_error_string(handle);
  return {code, fmt::format("{}: {}", name, reason != nullptr ? reason : "it is cut off")};
}

Archive OpenArchive(int fd, int (*support_format)(archive*), const std::string& name) {
  Archive reader(archive_read_new(), archive_read_free);
  for (const auto support : {archive_read_support_filter_gzip, archive_read_support_filter_xz,
                             archive_read_support_filter_zstd, archive_read_support_filter_bzip2,
                             archive_read_support_format_empty, support_format}) {
    support(reader.get());
  }
  if (archive_read_open_fd(reader.get(), fd, kBlock) != ARCHIVE_OK) {
    throw Broken(reader.get(), name);
  }
  return reader;
}

// Gives `sink` the entry that the reader is at.
void ReadEntry(archive* reader, const std::string& name,
               const std::function<void(std::string_view)>& sink) {
  const void* block = nullptr;
  size_t size = 0;
  la_int64_t offset = 0;
  for (int status;
       (status = archive_read_data_block(reader, &block, &size, &offset)) != ARCHIVE_EOF;) {
    if (status < ARCHIVE_WARN) {
      throw Broken(reader, name);
    }
    ThrowIfInterrupted();
    sink({static_cast<const char*>(block), size});
  }
}

Snapshot ReadBundle(const fs::path& path) {
  const Fd fd = Open(path, O_RDONLY, ExitCode::kBadInput);
  const Archive reader = OpenArchive(fd.get(), archive_read_support_format_tar, path);
  Snapshot files;
  size_t total = 0;
  archive_entry* entry = nullptr;
  for (int status; (status = archive_read_next_header(reader.get(), &entry)) != ARCHIVE_EOF;) {
    if (status < ARCHIVE_WARN) {
      throw Broken(reader.get(), path);
    }
    const char* stored = archive_entry_pathname(entry);
    const std::string name = fs::path(stored == nullptr ? "" : stored).lexically_normal();
    std::string& content = files[name.ends_with('/') ? name + "." : name];
    total += 512;
    ReadEntry(reader.get(), path, [&](std::string_view bytes) {
      total += bytes.size();
      Require(total <= kLargestBundle,
              fmt::format(
                  "{} is over {} unpacked, and so no bundle; unpack it, and give --root its folder",
                  path.string(), FormatSize(kLargestBundle)));
      content.append(bytes);
    });
  }
  return files;
}

}  // namespace

void WriteBundle(const Snapshot& files, const fs::path& path) {
  const Fd fd = Open(path, O_WRONLY | O_CREAT | O_EXCL, ExitCode::kBadInput);
  const Archive writer(archive_write_new(), archive_write_free);
  archive_write_add_filter_gzip(writer.get());
  archive_write_set_format_pax_restricted(writer.get());
  bool good = archive_write_open_fd(writer.get(), fd.get()) == ARCHIVE_OK;
  for (const auto& [name, content] : files) {
    const std::unique_ptr<archive_entry, void (*)(archive_entry*)> entry(archive_entry_new(),
                                                                         archive_entry_free);
    const bool folder = name.ends_with("/.");
    archive_entry_set_pathname(entry.get(), name.substr(0, name.size() - (folder ? 1 : 0)).c_str());
    archive_entry_set_mode(entry.get(), folder ? AE_IFDIR | 0755 : AE_IFREG | 0644);
    archive_entry_set_size(entry.get(), std::ssize(content));
    good = good && archive_write_header(writer.get(), entry.get()) >= ARCHIVE_WARN &&
           archive_write_data(writer.get(), content.data(), content.size()) >= 0;
  }
  if (!good || archive_write_close(writer.get()) != ARCHIVE_OK) {
    fs::remove(path);
    throw Broken(writer.get(), path, ExitCode::kRigFailed);
  }
}

Snapshot LoadRoot(const fs::path& path) {
  Snapshot files = fs::is_directory(path) ? TakeSnapshot(path) : ReadBundle(path);
  Host host;
  ReadSnapshot(files, host);
  Require(!host.known.empty(),
          path.string() +
              " has none of a host's proc/, sys/, etc/ and var/log/ files that are checked");
  return files;
}

bool ReadInput(const std::string& name, Host& host) {
  if (fs::is_directory(name)) {
    ReadSnapshot(LoadRoot(name), host);
    return true;
  }
  const Fd fd = name == "-" ? Fd(::dup(STDIN_FILENO)) : Open(name, O_RDONLY, ExitCode::kBadInput);
  const Archive reader = OpenArchive(fd.get(), archive_read_support_format_raw, name);
  LogReader log(host.log);
  std::string head;
  bool bundle = false;
  if (archive_entry* entry = nullptr;
      archive_read_next_header(reader.get(), &entry) == ARCHIVE_OK) {
    ReadEntry(reader.get(), name, [&](std::string_view bytes) {
      head.append(bytes.substr(0, kTableBytes - head.size()));
      bundle = head.size() > 262 && head.compare(257, 5, "ustar") == 0;
      log.Feed(bundle ? "" : bytes);
    });
  }
  if (bundle) {
    Require(name != "-", "a bundle cannot come on stdin: give its file's name");
    ReadSnapshot(LoadRoot(name), host);
    return true;
  }
  const bool was_log = log.Finish();
  if (was_log) {
    host.known.insert(Topic::kLog);
  }
  const bool had_tables = ReadTables(head, host);
  const std::string shown = name == "-" ? "standard input" : name;
  if (!was_log && !had_tables) {
    host.unread.push_back(
        shown + (head.empty() ? " is empty"
                              : " is not recognised as a log, or as any table that is checked"));
  } else if (had_tables && head.size() == kTableBytes) {
    host.unread.push_back(
        fmt::format("{} is read only as a log past its first {}", shown, FormatSize(kTableBytes)));
  }
  return was_log || had_tables;
}

}  // namespace fraglab::doctor
