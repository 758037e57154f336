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
  FindZeroRuns(file, least.value_or(nature.text || nature.written ? 1 : kUsualLeast),
               [&](const Damage& run) {
                 const Finding finding = JudgeShape(beside, nature, run);
                 if (least || finding.suspect() || run.length >= kUsualLeast) {
                   sink(finding);
                 }
               });
}

}  // namespace fraglab
