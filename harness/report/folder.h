// The files of a run folder, which must exist. Each is replaced whole or not at all.
#pragma once

#include "result/run.h"
#include "util/files.h"

namespace fraglab {

void WriteRunJson(const Run& run, const fs::path& folder);
// junit.xml, results.ktap and report.html, from a judged run. It leaves run.json alone.
// Throws BadInput, and writes none, if somebody else's file has one of these names.
void WriteReports(const Run& run, const fs::path& folder);

}  // namespace fraglab
