// The output of `verify` and `scan`. JSON is printed as it is found, as it has no bound.
#pragma once

#include "report/files.h"
#include "util/files.h"

namespace fraglab {

struct FileOutput {
  bool json = false;
  fs::path html;
  std::string command;  // as the page is to quote it
};

class FileResults {
 public:
  FileResults(const FileOutput& output, bool scanned);

  // `check` resizes the summary before it gives any finding. Its error is that file's alone.
  void Check(const fs::path& path,
             const std::function<void(FileSummary&, const FindingSink&)>& check);
  void Trouble(const fs::path& path, const std::string& error);
  // Prints and writes what is left.
  const FilesSummary& Finish();

 private:
  void Json(const std::string& text);

  const FileOutput& output_;
  FilesSummary summary_;
  std::string unprinted_;
};

}  // namespace fraglab
