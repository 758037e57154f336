#pragma once

#include <sys/types.h>

#include <map>
#include <string>

#include "util/files.h"

namespace fraglab {

// The content of a root file system. Paths are absolute, missing parents are made, and a later
// entry replaces an earlier one.
class Cpio {
 public:
  void AddFile(const fs::path& path, std::string content);
  // The host's file `from`, which is read only when the archive is written.
  void AddCopy(const fs::path& path, const fs::path& from);
  void AddFolder(const fs::path& path);
  void AddLink(const fs::path& path, const fs::path& target);
  void AddCharDevice(const fs::path& path, dev_t device);
  bool Contains(const fs::path& path) const { return entries_.contains(path); }

  // In the "newc" format that the kernel unpacks. The same entries give the same bytes.
  void Write(const fs::path& file) const;

 private:
  struct Entry {
    mode_t mode;
    std::string data;  // a file's content or a link's target
    dev_t device = 0;
    fs::path from;
  };

  void Add(const fs::path& path, Entry entry);

  // Sorted, so a folder comes before its content, as the kernel needs.
  std::map<fs::path, Entry> entries_;
};

}  // namespace fraglab
