#include "scan/blank.h"

#include <re2/re2.h>

namespace fraglab {
namespace {

// A version or a rotation's number may follow: libz.so.1.2, kern.log.1.
RE2 NamesEndingIn(const std::string& endings) {
  return {"(?i)(?:" + endings + R"()(?:\.\d+)*$)"};
}

bool IsAlwaysWritten(const std::string& name) {
  static const RE2 names = NamesEndingIn(
      R"(\.(?:so|a|o|ko|dll|dylib|exe|lib|obj|rlib|wasm|py[cod]|class|[jw]ar|whl|deb|rpm|apk)"
      R"(|t?gz|t?bz2|t?xz|zst|lz4|zip|7z|rar|pdf|png|jpe?g|gif|svg|webp|mp[34]|docx|xlsx|pptx)"
      R"(|np[yz]|parquet|[ch](?:pp|xx)?|cc|hh|s|f|f90|cu|rs|go|java|cs|[jt]sx?|py|rb|p[lm]|php|r)"
      R"(|lua|(?:ba)?sh|sql|cmake|mk|patch|diff|txt|md|rst|tex|[ct]sv|jsonl?|ipynb|xml|html?|css)"
      R"(|ya?ml|toml|ini|cfg|conf)|^(?:makefile|dockerfile|readme|license))");
  return RE2::PartialMatch(name, names);
}

bool IsLog(const std::string& name) {
  static const RE2 names = NamesEndingIn(R"(\.log)");
  return RE2::PartialMatch(name, names);
}

// Images, databases, and tables of records, whose size need not be round.
bool StartsBlank(const std::string& name) {
  static const RE2 names = NamesEndingIn(
      R"(\.(?:img|raw|iso|qcow2?|vmdk|vdi|vhdx?|dis?k|swa?p|[lm]?db|sqlite3?|ibd|dbf|[lm]df|rrd)"
      R"(|(?:time)?index|idx|lock|part)|[-.](?:wal|shm|journal))"
      R"(|^(?:(?:last|fail|tally)log|[buw]tmp|swap(?:file)?|ibdata\d+|ib_logfile\d+))");
  return RE2::PartialMatch(name, names);
}

// Some programs set the size by writing one byte beyond it.
bool IsRound(uint64_t size) {
  return size % 512 <= 1 || size % 1000 == 0;
}

}  // namespace

Finding JudgeBlank(const fs::path& path, const Damage& run) {
  const std::string name = path.filename();
  // A database's log is preallocated.
  if (IsAlwaysWritten(name) || (IsLog(name) && run.length % (64 << 10) != 0)) {
    return {run, 70, "the whole file, and no file of such a name is preallocated"};
  }
  // A small one may be a counter or a record.
  if (run.length > 512 && !IsRound(run.length) && !StartsBlank(name)) {
    return {run, 50, "the whole file, whose size is too odd for preallocation"};
  }
  return {run, 30, "the whole file: never written, or all lost"};
}

}  // namespace fraglab
