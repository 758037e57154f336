// The measurements of docs/performance.md. Each prints its figures, and ratios from this one run.
#pragma once

#include <vector>

#include "util/files.h"

namespace fraglab {

// With an empty cache. `reference`, if given, is a config fragment for a bare make to build too.
void MeasureColdBuild(const fs::path& reference);
// Finding that the kernels of a base, and of a folder, need no build.
void MeasureCheck();
// From one edited line to a verdict.
void MeasureEditLoop();
// From the command's start to a mounted export, against a bare boot.
void MeasureStart();
void MeasureWarmRun();
// The harness's time and memory with more trials, and with a larger file.
void MeasureScale();
// The verdicts of runs in a row.
void MeasureRepeats();
// The same while every core spins.
void MeasureBusyRepeats();

// The closing tables of the scenarios that show the fix, on this base.
void MeasureOutcomes(const std::string& base);
// Those of gfp-history and mtu-sweep.
void MeasureMasksAndMtus();
// What the fragmenter pins, and how long that takes.
void MeasureFragmenter();
// Instructions for each datagram, without pressure.
void MeasureSendCost();
void MeasureReceiveCost();
// NFS throughput with the pressure on, against that without.
void MeasureThroughput();
// What keeps tcp-write-stall moving.
void MeasureWorkarounds();

// The time to find each of these bugs of patches/bugs, or all.
void MeasureHuntBugs(const std::vector<std::string>& names);
// The hunt's calls a second, against fio's on the same mount.
void MeasureHuntSpeed();

// `verify` and `scan` against dd, on a cached file in the temporary folder.
void MeasureFiles();
// `doctor` on logs of 1 GB, cached likewise.
void MeasureLogs();

}  // namespace fraglab
