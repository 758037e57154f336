// A regular file that is only read, at the size that it had when it was opened.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "util/files.h"

namespace fraglab {

// A part of a file as it was found.
struct Window {
  uint64_t offset = 0;
  std::string_view bytes;

  uint64_t end() const { return offset + bytes.size(); }
  // As much of [begin, end) as the window holds.
  Window Slice(uint64_t begin, uint64_t end) const;
};

class Reader {
 public:
  static constexpr uint64_t kReadSize = 1 << 20;

  enum class View {
    kStored,  // what the disk or the server has. The page cache is left as it is
    kCached,  // what an application on this host would get
  };

  // Throws BadInput if `path` cannot be opened or is no regular file.
  explicit Reader(const fs::path& path, View view = View::kStored);

  // The same open file, with a buffer of its own.
  Reader Duplicate() const;

  uint64_t size() const { return size_; }
  // Where the next data or hole begins, or the size if there is none. A file system that cannot
  // tell has no holes.
  uint64_t NextData(uint64_t offset) const;
  uint64_t NextHole(uint64_t offset) const;
  // As much of [begin, end) as the file has, valid until the next call.
  Window Read(uint64_t begin, uint64_t end);
  // Whether any byte of [begin, end) is not zero. Like Read, it replaces the last window.
  bool HasData(uint64_t begin, uint64_t end);

 private:
  Reader() = default;

  void BypassCache() const;
  void Load(uint64_t begin, uint64_t end);
  uint64_t Seek(int whence, uint64_t offset, uint64_t unsupported) const;

  std::string name_;
  Fd fd_;
  uint64_t size_ = 0;
  std::vector<char> buffer_;
  Window loaded_;  // within buffer_
};

// The number of zero bytes with which `bytes` starts.
size_t LeadingZeros(std::string_view bytes);

}  // namespace fraglab
