#include "integrity/reader.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <utility>

#include "util/interrupt.h"

namespace fraglab {

Window Window::Slice(uint64_t begin, uint64_t end) const {
  begin = std::max(begin, offset);
  return {begin, bytes.substr(begin - offset, end - begin)};
}

// Merely opening a device can have effects, so the type is checked before and after. O_NONBLOCK
// is for a FIFO that takes the file's place in between.
Reader::Reader(const fs::path& path, View view) : name_(path) {
  struct stat status {};
  const auto require_regular = [&](int result) {
    if (result != 0) {
      throw SystemError("cannot open " + name_, ExitCode::kBadInput);
    }
    if (!S_ISREG(status.st_mode)) {
      throw BadInput(name_ + " is not a regular file");
    }
  };
  require_regular(::stat(path.c_str(), &status));
  fd_ = Open(path, O_RDONLY | O_NONBLOCK, ExitCode::kBadInput);
  require_regular(::fstat(fd_.get(), &status));
  size_ = status.st_size;
  if (view == View::kStored) {
    BypassCache();
  }
}

// Before a direct read the kernel writes back the dirty pages of that range. A file system that
// has no direct reads leaves only the same by hand, at the price of this file's cached pages.
void Reader::BypassCache() const {
  if (::fcntl(fd_.get(), F_SETFL, O_DIRECT) != 0) {
    ::sync_file_range(fd_.get(), 0, 0, SYNC_FILE_RANGE_WRITE_AND_WAIT);
    ::posix_fadvise(fd_.get(), 0, 0, POSIX_FADV_DONTNEED);
  }
}

Reader Reader::Duplicate() const {
  Reader other;
  other.name_ = name_;
  other.size_ = size_;
  other.fd_ = Fd(::fcntl(fd_.get(), F_DUPFD_CLOEXEC, 0));
  if (!other.fd_) {
    throw SystemError("cannot open " + name_);
  }
  return other;
}

uint64_t Reader::Seek(int whence, uint64_t offset, uint64_t unsupported) const {
  const off_t found = ::lseek(fd_.get(), static_cast<off_t>(offset), whence);
  if (found >= 0) {
    return std::min<uint64_t>(found, size_);
  }
  if (errno == EINVAL || errno == EOPNOTSUPP) {
    return std::min(unsupported, size_);
  }
  if (errno != ENXIO) {
    throw SystemError("cannot seek in " + name_);
  }
  if (std::cmp_less(::lseek(fd_.get(), 0, SEEK_END), size_)) {
    throw HarnessError(name_ + " shrank while it was being read");
  }
  return size_;
}

uint64_t Reader::NextData(uint64_t offset) const {
  return Seek(SEEK_DATA, offset, offset);
}

uint64_t Reader::NextHole(uint64_t offset) const {
  return Seek(SEEK_HOLE, offset, size_);
}

// In whole pages, as O_DIRECT needs them.
void Reader::Load(uint64_t begin, uint64_t end) {
  constexpr uint64_t kPage = 4096;
  loaded_ = {};
  begin -= begin % kPage;
  const size_t room = end - begin + -end % kPage;
  buffer_.resize(std::max(buffer_.size(), room + kPage));
  char* const out = &buffer_[-reinterpret_cast<uintptr_t>(buffer_.data()) % kPage];
  size_t done = 0;
  while (begin + done < end) {
    const ssize_t got =
        ::pread(fd_.get(), out + done, room - done, static_cast<off_t>(begin + done));
    if (got > 0) {
      done += got;
    } else if (got == 0) {
      throw HarnessError(name_ + " shrank while it was being read");
    } else if (errno != EINTR) {
      throw SystemError("cannot read " + name_);
    }
  }
  loaded_ = {begin, {out, done}};
}

Window Reader::Read(uint64_t begin, uint64_t end) {
  ThrowIfInterrupted();
  end = std::min(end, size_);
  if (begin >= end) {
    return {begin};
  }
  if (begin < loaded_.offset || end > loaded_.end()) {
    Load(begin, end);
  }
  return loaded_.Slice(begin, end);
}

bool Reader::HasData(uint64_t begin, uint64_t end) {
  end = std::min(end, size_);
  for (uint64_t at = NextData(begin); at < end; at = NextData(at + kReadSize)) {
    const std::string_view bytes = Read(at, std::min(at + kReadSize, end)).bytes;
    if (LeadingZeros(bytes) < bytes.size()) {
      return true;
    }
  }
  return false;
}

size_t LeadingZeros(std::string_view bytes) {
  static constexpr std::array<char, 1024> kZeros{};
  size_t count = 0;
  while (bytes.substr(count).starts_with({kZeros.data(), kZeros.size()})) {
    count += kZeros.size();
  }
  return std::min(bytes.find_first_not_of('\0', count), bytes.size());
}

}  // namespace fraglab
