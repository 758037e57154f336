#include "scan/formats.h"

#include <algorithm>
#include <array>

#include "scan/fio.h"

namespace fraglab {
namespace {

using namespace std::string_view_literals;

struct Signature {
  uint64_t offset;
  std::string_view magic;
  ZeroFormat format;
};

constexpr ZeroFormat kImage{"a disk image", true};
constexpr ZeroFormat kCpio{.name = "a cpio archive", .tight = true};
constexpr ZeroFormat kAr{"an ar archive"};

constexpr std::array kSignatures = {
    Signature{257, "ustar", {.name = "a tar archive", .tight = true}},
    Signature{0, "\177ELF\2\1\1\0\0\0\0\0\0\0\0\0\4\0"sv, {"a core dump", true}},
    Signature{0, "\177ELF", {"an ELF file"}},
    Signature{0, "SQLite format 3\0"sv, {"an SQLite database", true}},
    Signature{0, "QFI\xfb", kImage},
    Signature{0, "KDMV", kImage},
    Signature{0, "vhdxfile", kImage},
    Signature{0, "XFSB", kImage},
    Signature{0, "LUKS\xba\xbe", kImage},
    Signature{510, "\x55\xaa", kImage},   // a partition table, FAT or NTFS
    Signature{1080, "\x53\xef", kImage},  // ext2, 3 and 4
    Signature{4086, "SWAPSPACE2", kImage},
    Signature{32769, "CD001", kImage},
    Signature{65600, "_BHRfS_M", kImage},
};

// Any text or random data may hold a few such bytes. A real header has unused fields around them.
bool Bears(Reader& reader, const Signature& signature) {
  const uint64_t sector = signature.offset - signature.offset % 512;
  return reader.Read(signature.offset, signature.offset + signature.magic.size()).bytes ==
             signature.magic &&
         std::ranges::count(reader.Read(sector, sector + 512).bytes, '\0') >= 16;
}

const ZeroFormat* FindZeroFormat(Reader& reader) {
  // These two have headers of text.
  const std::string_view head = reader.Read(0, 76).bytes;
  if (head.size() == 76 && head.starts_with("07070") &&
      head.find_first_not_of("0123456789abcdefABCDEF") == std::string_view::npos) {
    return &kCpio;
  }
  if (head.size() == 76 && head.starts_with("!<arch>\n") && head.substr(66, 2) == "`\n") {
    return &kAr;
  }
  for (const Signature& signature : kSignatures) {
    if (Bears(reader, signature)) {
      return &signature.format;
    }
  }
  return nullptr;
}

// A binary file may go on as text after a header, or after a magic number that ends in a NUL.
bool HasBinaryHeader(std::string_view sample) {
  const std::string_view head = sample.substr(0, 64);
  size_t gaps = 0;
  for (size_t i = 1; i < head.size(); ++i) {
    gaps += head[i] == '\0' && head[i - 1] != '\0' ? 1 : 0;
  }
  const size_t nul = head.find('\0');
  return gaps > 2 || (nul < 16 && head.find('\n') == nul + 1);
}

// In UTF-16, or in a list from `find -print0`, NULs outnumber the lines.
bool IsTextButForNuls(const Window& window) {
  const std::string_view sample = window.bytes;
  size_t letters = 0;
  size_t controls = 0;
  size_t foreign = 0;
  size_t lines = 0;
  size_t gaps = 0;
  unsigned char last = 0;
  for (const unsigned char byte : sample) {
    gaps += byte == 0 && last != 0 ? 1 : 0;
    letters += byte != 0 ? 1 : 0;
    controls += byte != 0 && IsControl(byte) ? 1 : 0;
    foreign += byte >= 0xf8 ? 1 : 0;
    lines += byte == '\n' || byte == '\r' ? 1 : 0;
    last = byte;
  }
  // Minified JSON has no lines, and nor has a flash image that is nearly all 0xff.
  const size_t allowed = std::max(lines, 10 * foreign < letters ? letters / 512 : 0);
  if (allowed == 0) {
    return window.offset == 0 && gaps == 1 && letters >= 16 && letters + 4 <= sample.size() &&
           controls + foreign == 0;
  }
  return gaps <= allowed && 256 * controls <= letters;
}

// From the first byte that is not zero. A loss there may be of any length.
Window FirstData(Reader& reader) {
  constexpr uint64_t kSample = 64 << 10;
  for (uint64_t at = reader.NextData(0); at < reader.size();
       at = reader.NextData(at + Reader::kReadSize)) {
    const std::string_view bytes = reader.Read(at, at + Reader::kReadSize).bytes;
    if (const size_t zeros = LeadingZeros(bytes); zeros < bytes.size()) {
      return reader.Read(at + zeros, at + zeros + kSample);
    }
  }
  return {};
}

}  // namespace

FileNature NatureOf(Reader& reader) {
  const Window sample = FirstData(reader);
  if (sample.bytes.empty()) {
    return {.blank = reader.size() > 0};
  }
  if (const std::optional<uint64_t> block = FioBlockSize(sample, reader.size())) {
    return {.fio_block = block};
  }
  FileNature nature;
  ForEachHeader(sample.bytes.substr(0, 2 * kBlockSize), [&](size_t at, const BlockHeader& header) {
    if (header.offset == sample.offset + at && header.file.size >= reader.size()) {
      nature.written = WritePlan::Of(header);
    }
  });
  if (!nature.written) {
    const bool text = IsTextButForNuls(sample) && !HasBinaryHeader(sample.bytes);
    nature.format = FindZeroFormat(reader);
    nature.text = text && nature.format == nullptr;
  }
  return nature;
}

bool IsControl(unsigned char byte) {
  return byte < '\a' || (byte > '\r' && byte < ' ' && byte != '\x1b');
}

}  // namespace fraglab
