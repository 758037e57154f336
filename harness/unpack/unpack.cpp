#include "unpack/unpack.h"

#include <archive.h>
#include <archive_entry.h>

#include <cerrno>
#include <vector>

#include "util/interrupt.h"

namespace fraglab {
namespace {

constexpr size_t kBlock = 256 << 10;

class ArchiveReader {
 public:
  ArchiveReader(ByteSource source, std::string name, int (*support_format)(archive*))
      : source_(std::move(source)), name_(std::move(name)) {
    // Not archive_read_support_filter_all, which runs other programs.
    for (const auto support :
         {archive_read_support_filter_gzip, archive_read_support_filter_xz,
          archive_read_support_filter_zstd, archive_read_support_filter_bzip2,
          archive_read_support_filter_lz4, archive_read_support_format_empty, support_format}) {
      support(handle_.get());
    }
    archive_read_set_format_option(handle_.get(), "tar", "read_concatenated_archives", "1");
    Checked(archive_read_open(handle_.get(), this, nullptr, Pull, nullptr));
  }

  // Null at the end.
  archive_entry* Next() {
    archive_entry* entry = nullptr;
    return Checked(archive_read_next_header(handle_.get(), &entry)) ? entry : nullptr;
  }

  std::string_view Read() {
    const void* block = nullptr;
    size_t size = 0;
    la_int64_t offset = 0;
    while (size == 0) {
      if (!Checked(archive_read_data_block(handle_.get(), &block, &size, &offset))) {
        return {};
      }
    }
    return {static_cast<const char*>(block), size};
  }

 private:
  // No exception may pass through libarchive.
  static la_ssize_t Pull(archive* /*handle*/, void* reader, const void** block) {
    ArchiveReader& self = *static_cast<ArchiveReader*>(reader);
    try {
      const std::string_view bytes = self.source_();
      *block = bytes.data();
      return std::ssize(bytes);
    } catch (...) {
      self.failure_ = std::current_exception();
      return ARCHIVE_FATAL;
    }
  }

  // Returns whether there is more.
  bool Checked(int status) const {
    ThrowIfInterrupted();
    if (failure_) {
      std::rethrow_exception(failure_);
    }
    if (status < ARCHIVE_WARN) {
      const char* reason = archive_error_string(handle_.get());
      throw BadInput(name_ + ": " + (reason != nullptr ? reason : "it is cut off"));
    }
    return status != ARCHIVE_EOF;
  }

  ByteSource source_;
  std::string name_;
  std::exception_ptr failure_;
  std::unique_ptr<archive, int (*)(archive*)> handle_{archive_read_new(), archive_read_free};
};

}  // namespace

ByteSource BytesOf(Fd fd, const std::string& name) {
  return [file = std::make_shared<Fd>(std::move(fd)), name,
          buffer = std::vector<char>(kBlock)]() mutable -> std::string_view {
    while (true) {
      ThrowIfInterrupted();
      if (const ssize_t got = ::read(file->get(), buffer.data(), buffer.size()); got >= 0) {
        return {buffer.data(), static_cast<size_t>(got)};
      }
      if (errno != EINTR) {
        throw SystemError("cannot read " + name, ExitCode::kBadInput);
      }
    }
  };
}

ByteSource Decompressed(ByteSource source, const std::string& name) {
  const auto reader =
      std::make_shared<ArchiveReader>(std::move(source), name, archive_read_support_format_raw);
  return [reader, more = reader->Next() != nullptr]() mutable {
    const std::string_view bytes = more ? reader->Read() : std::string_view();
    more = !bytes.empty();
    return bytes;
  };
}

void ForEachTarEntry(ByteSource source, const std::string& name,
                     const std::function<void(const TarEntry&)>& visit) {
  ArchiveReader reader(std::move(source), name, archive_read_support_format_tar);
  while (archive_entry* entry = reader.Next()) {
    const char* path = archive_entry_pathname(entry);
    visit({.path = fs::path(path == nullptr ? "" : path).lexically_normal(),
           .is_link =
               archive_entry_symlink(entry) != nullptr || archive_entry_hardlink(entry) != nullptr,
           .content = [&] { return reader.Read(); }});
  }
}

}  // namespace fraglab
