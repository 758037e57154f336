#include "doctor/tables.h"

#include <fmt/format.h>

#include <utility>

#include "util/text.h"

namespace fraglab::doctor {
namespace {

// Parsed lines take many times the memory of their text.
constexpr size_t kPassageBytes = 512 << 10;

// Where a passage can end without parting the lines of one record.
bool StartsARecord(std::string_view line) {
  return line.starts_with("device ") || line.starts_with('/') || line.starts_with("CA ") ||
         line.find(": <") != std::string_view::npos;
}

// CleanLine drops what is not ASCII, so within a path it is written as fstab and exports allow.
std::string WithPathsEscaped(std::string_view line) {
  std::string escaped;
  bool in_path = false;
  for (size_t i = 0; i < line.size(); ++i) {
    const auto byte = static_cast<unsigned char>(line[i]);
    const std::string_view rest = line.substr(i);
    const bool blank =
        byte <= ' ' || rest.starts_with("\xc2\xa0") || rest.starts_with("\xe2\x80\x8b");
    in_path = (in_path || byte == '/') && !blank;
    escaped += in_path && byte >= 0x80 ? fmt::format("\\{:03o}", byte) : std::string(1, line[i]);
  }
  return escaped;
}

}  // namespace

TableSplitter::TableSplitter(std::function<void(const Text&)> sink)
    : sink_(std::move(sink)), lines_([this](std::string_view line) { TakeLine(line); }) {}

void TableSplitter::TakeLine(std::string_view raw) {
  joined_.append(CleanLine(WithPathsEscaped(raw), scratch_));
  if (joined_.ends_with('\\')) {
    joined_.back() = ' ';
    if (joined_.size() < LineSplitter::kLongestLine) {
      return;
    }
    overlong_ = true;
  }
  if (const std::vector<std::string_view> words = Words(joined_); !words.empty()) {
    if (bytes_ > (StartsARecord(joined_) ? kPassageBytes : 4 * kPassageBytes)) {
      sink_(std::exchange(passage_, {}));
      bytes_ = 0;
    }
    passage_.push_back({std::string(Trim(joined_)), {words.begin(), words.end()}});
    bytes_ += joined_.size() + 16;
  }
  joined_.clear();
}

void TableSplitter::Finish() {
  lines_.Finish();
  TakeLine("");
  sink_(std::exchange(passage_, {}));
}

void ForEachPassage(std::string_view bytes, const std::function<void(const Text&)>& sink) {
  TableSplitter splitter(sink);
  splitter.Feed(bytes);
  splitter.Finish();
}

bool ReadTables(const Text& text, Host& host) {
  bool any = false;
  for (const auto read : {ReadNfsTables, ReadSystemTables, ReadFabricTables}) {
    any = read(text, host) || any;
  }
  return any;
}

}  // namespace fraglab::doctor
