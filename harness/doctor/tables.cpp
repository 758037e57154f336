#include "doctor/tables.h"

#include "util/text.h"

namespace fraglab::doctor {
namespace {

// No table has longer ones.
constexpr size_t kLongestLine = 16 << 10;

}  // namespace

Text SplitText(std::string_view bytes) {
  Text text;
  std::string scratch;
  std::string joined;
  for (const std::string_view raw : Lines(bytes)) {
    joined.append(CleanLine(raw, scratch));
    if (joined.ends_with('\\') && joined.size() < kLongestLine) {
      joined.back() = ' ';
      continue;
    }
    if (const auto words = Words(std::string_view(joined).substr(0, kLongestLine));
        !words.empty() && joined.size() <= kLongestLine) {
      text.push_back({std::string(Trim(joined)), {words.begin(), words.end()}});
    }
    joined.clear();
  }
  return text;
}

bool ReadTables(std::string_view bytes, Host& host) {
  const Text text = SplitText(bytes);
  bool any = false;
  for (const auto read : {ReadNfsTables, ReadSystemTables, ReadFabricTables}) {
    any = read(text, host) || any;
  }
  return any;
}

}  // namespace fraglab::doctor
