#include "scan/scan.h"

#include "scan/compare.h"
#include "scan/runs.h"
#include "scan/shape.h"

namespace fraglab {

void Scan(Reader& file, Reader* copy, std::optional<uint64_t> least, const FindingSink& sink) {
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
  const FileNature nature = NatureOf(file);
  const bool any_length = nature.text || nature.written;
  const uint64_t searched = any_length ? 1 : nature.format != nullptr ? kUsualLeast : kLongRun;
  FindZeroRuns(file, least.value_or(searched), [&](const Damage& run) {
    const bool listed = least || run.length >= kUsualLeast;
    if (const Finding finding = JudgeShape(beside, nature, run, !listed && !any_length);
        listed || finding.suspect()) {
      sink(finding);
    }
  });
}

}  // namespace fraglab
