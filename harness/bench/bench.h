// The measurements that docs/series.md quotes. Each prints a table of ratios from this one run.
#pragma once

#include "guest/machines.h"

namespace fraglab {

// Instructions for each datagram, without pressure.
void MeasureSendCost(const Machine& stock, const Machine& patched);
// NFS throughput with the pressure on, against that without.
void MeasureThroughput(const Machine& patched);
// What keeps tcp-write-stall moving.
void MeasureWorkarounds(const Machine& patched);
// `verify` and `scan` against dd, on a cached file in the temporary folder.
void MeasureFiles();
// `doctor` on logs of 1 GB, cached likewise.
void MeasureLogs();

}  // namespace fraglab
