// What `verify` and `scan` found, cut to what a person would read. It does not grow with the
// number of files or ranges.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "report/damage_map.h"
#include "scan/finding.h"

namespace fraglab {

struct FileSummary {
  static constexpr size_t kListedRanges = 50;

  void Resize(uint64_t bytes);
  void Add(const Finding& finding);
  // "64.0 KiB in 2 ranges: 32.0 KiB hole, silent; 32.0 KiB zeros, reported".
  std::string Account() const;

  std::string path;
  uint64_t size = 0;
  FileMap map{0};
  std::string note;
  std::string error;
  bool uncompared = false;
  bool emptied = false;   // a finding that has no range
  uint64_t ordinary = 0;  // runs that are not suspect
  uint64_t suspects = 0;
  std::map<std::pair<DamageKind, Fate>, uint64_t> lost;
  std::vector<Finding> listed;  // the highest scores first, and then by offset

  bool damaged() const { return suspects > 0 || emptied; }
};

struct FilesSummary {
  static constexpr size_t kListedFiles = 200;

  void Add(FileSummary file);
  // The verdict in a sentence.
  std::string Conclusion() const;

  bool scanned = false;  // by shape, and so never certain
  uint64_t files = 0;
  uint64_t damaged = 0;
  uint64_t unreadable = 0;
  uint64_t uncompared = 0;
  uint64_t ordinary = 0;
  uint64_t unlisted = 0;
  std::vector<FileSummary> listed;  // the worst first; a scan lists no file that is in order
};

// What a range's last column says: the reason for its score, or what the writer was told.
std::string Remark(const Finding& finding);
std::string_view Explain(Fate fate);

std::string ToText(const FilesSummary& summary);
// It names this host, the time and the working directory, as a page is read elsewhere.
std::string ToHtml(const FilesSummary& summary, const std::string& command);

}  // namespace fraglab
