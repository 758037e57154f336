// Compressed files and tar files, read as they arrive and in constant memory.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "util/files.h"

namespace fraglab {

// Gives the next bytes, valid until the next call, and none at the end. Throws BadInput.
using ByteSource = std::function<std::string_view()>;

// Waits for a pipe for as long as it takes, or until Ctrl-C.
ByteSource BytesOf(Fd fd, const std::string& name);
// What is not compressed passes through.
ByteSource Decompressed(ByteSource source, const std::string& name);

struct TarEntry {
  std::string path;  // a directory's ends in a slash
  bool is_link = false;
  ByteSource content;
};

void ForEachTarEntry(ByteSource source, const std::string& name,
                     const std::function<void(const TarEntry&)>& visit);

}  // namespace fraglab
