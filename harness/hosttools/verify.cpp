#include "integrity/verify.h"

#include <fmt/format.h>

#include <fstream>

#include "hosttools/commands.h"
#include "integrity/identify.h"
#include "integrity/journal.h"
#include "util/text.h"

namespace fraglab {
namespace {

constexpr const char* kSayWhat = "give --journal, or --seed and --size";

std::optional<History> GivenHistory(const VerifyOptions& options) {
  if (options.journal.empty()) {
    return options.file ? std::optional(History({.file = *options.file})) : std::nullopt;
  }
  if (options.files.size() > 1) {
    throw BadInput("a journal describes one file, so name only one");
  }
  std::ifstream in(options.journal);
  if (!in || fs::is_directory(options.journal)) {
    throw BadInput("cannot read the journal " + options.journal.string());
  }
  return ReadJournal(in, options.journal);
}

// With no header left, only a file that holds nothing at all is surely damaged.
void VerifyBlank(Reader& reader, FileSummary& file, const FindingSink& sink) {
  if (reader.HasData(0, reader.size())) {
    throw BadInput(fmt::format(
        "it has no block of `fraglab write`. If that wrote it, {}; if not, use `fraglab scan`",
        kSayWhat));
  }
  file.Resize(reader.size());
  file.emptied = reader.size() == 0;
  file.note = fmt::format("no data is left, not even the intended size: to count it, {}", kSayWhat);
  for (uint64_t at = 0, end = 0; at < reader.size(); at = end) {
    const uint64_t data = reader.NextData(at);
    end = data > at ? data : reader.NextHole(at);
    sink({{at, end - at, data > at ? DamageKind::kHole : DamageKind::kZeros}});
  }
}

void VerifyFile(const VerifyOptions& options, std::optional<History> history, FileSummary& file,
                const FindingSink& sink) {
  std::optional<Reader> reader;
  if (fs::exists(file.path)) {
    reader.emplace(file.path);
    const std::optional<WritePlan> found = Identify(*reader);
    if (!found && !history) {
      return VerifyBlank(*reader, file, sink);
    }
    if (found && history && found->file != history->plan().file) {
      file.note = fmt::format("most of its blocks are of another write: seed {}, size {}",
                              found->file.seed, found->file.size);
    } else if (found && options.journal.empty()) {
      history.emplace(*found);
    }
  } else if (history) {
    file.note = "the file does not exist";
  } else {
    throw BadInput(fmt::format("the file does not exist. To count it as lost, {}", kSayWhat));
  }
  const uint64_t size = history->plan().file.size;
  file.Resize(std::max(size, reader ? reader->size() : 0));
  const uint64_t unchecked =
      Verify(reader ? &*reader : nullptr, *history, [&](const Damage& range) { sink({range}); });
  if (unchecked == size && size > 0) {
    throw BadInput("the journal records no write, so there is nothing to check");
  }
  const auto remark = [&](const std::string& text) {
    file.note += (file.note.empty() ? "" : "; ") + text;
  };
  if (history->cut_short()) {
    remark("the journal has no last line: it was cut short, or the writer died");
  }
  if (unchecked > 0) {
    remark(fmt::format("the writer stopped early: {} that it did not reach were not checked",
                       FormatSize(unchecked)));
  }
}

}  // namespace

ExitCode VerifyCommand(const VerifyOptions& options) {
  const std::optional<History> history = GivenHistory(options);
  FileResults results(options.output, false);
  for (const fs::path& path : options.files) {
    results.Check(path, [&](FileSummary& file, const FindingSink& sink) {
      VerifyFile(options, history, file, sink);
    });
  }
  const FilesSummary& summary = results.Finish();
  if (summary.damaged > 0) {
    return ExitCode::kFinding;
  }
  return summary.unreadable > 0 ? ExitCode::kBadInput : ExitCode::kOk;
}

}  // namespace fraglab
