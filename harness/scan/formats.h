// What a file is, as far as that decides what its zeros mean.
#pragma once

#include <optional>

#include "integrity/plan.h"
#include "integrity/reader.h"

namespace fraglab {

// A kind of file in which zeros are normal.
struct ZeroFormat {
  std::string_view name;
  // It has empty pages right next to full ones, so no shape tells a lost write.
  bool free_pages = false;
  // It pads by less than a page, and its members are any files.
  bool tight = false;
};

// At most one is set.
struct FileNature {
  std::optional<WritePlan> written;  // by `fraglab write`
  const ZeroFormat* format = nullptr;
  std::optional<uint64_t> fio_block;  // its size
  bool text = false;                  // but for its NULs
  bool blank = false;                 // it has nothing but zeros
};

// By the start of the file's data.
FileNature NatureOf(Reader& reader);

// Whether text has no use for it. NUL is one.
bool IsControl(unsigned char byte);

}  // namespace fraglab
