#include "scan/scan.h"

#include "scan/blank.h"
#include "scan/compare.h"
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
  const uint64_t searched = any_length ? 1 : nature.format != nullptr ? kUsualLeast : kLongRun;
  FindZeroRuns(file, least.value_or(searched), [&](const Damage& run) {
    report(JudgeShape(beside, nature, run, !listed(run) && !any_length));
  });
}

}  // namespace fraglab
