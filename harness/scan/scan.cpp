#include "scan/scan.h"

#include "scan/blank.h"
#include "scan/compare.h"
#include "scan/contrast.h"
#include "scan/fio.h"
#include "scan/runs.h"
#include "scan/shape.h"

namespace fraglab {

void Scan(const fs::path& path, Reader& file, Reader* copy, std::optional<uint64_t> least,
          const FindingSink& sink) {
  constexpr uint64_t kUsualLeast = 4096;
  // The search is in the middle of its buffer when a run is judged.
  Reader beside = file.Duplicate();
  if (copy != nullptr) {
    Comparison comparison(beside, *copy, sink);
    FindZeroRuns(file, least.value_or(kUsualLeast),
                 [&](const Damage& run) { comparison.Run(run); });
    comparison.Finish();
    return;
  }
  const auto listed = [&](const Damage& run) { return run.length >= least.value_or(kUsualLeast); };
  const auto report = [&](const Finding& finding) {
    if (listed(finding.range) || (!least && finding.suspect())) {
      sink(finding);
    }
  };
  const FileNature nature = NatureOf(file);
  if (nature.blank) {
    const bool hole = file.NextHole(0) < file.size();
    report(JudgeBlank(path, {0, file.size(), hole ? DamageKind::kHole : DamageKind::kZeros}));
    return;
  }
  const bool any_length = nature.text || nature.written;
  const bool unknown = !any_length && nature.format == nullptr;
  const uint64_t searched = least.value_or(any_length ? 1 : unknown ? kLongRun : kUsualLeast);
  std::optional<FioFile> fio;
  if (nature.fio_block) {
    fio.emplace(beside, *nature.fio_block);
  }
  Contrast contrast(beside);
  const auto judge = [&](const Damage& run) {
    if (const std::optional<Finding> finding = fio ? fio->Judge(run) : std::nullopt) {
      return *finding;
    }
    const bool brief = !listed(run) && !any_length;
    const Finding shape =
        run.length < searched ? Finding{run, 0} : JudgeShape(beside, nature, run, brief);
    return unknown && !shape.suspect() ? contrast.Judge(run).value_or(shape) : shape;
  };
  FindZeroRuns(
      file, searched, [&](const Damage& run) { report(judge(run)); },
      unknown && !least ? Contrast::kLeast : searched);
}

}  // namespace fraglab
