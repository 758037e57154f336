// The options of the commands that work on files, and need no guest.
#pragma once

#include "cli/options.h"

namespace CLI {
class App;
}

namespace fraglab {

void AddWriteOptions(CLI::App& command, WriteCommandOptions& options);
void AddVerifyOptions(CLI::App& command, VerifyOptions& options);
void AddScanOptions(CLI::App& command, ScanOptions& options);
void AddDoctorOptions(CLI::App& command, DoctorOptions& options);

}  // namespace fraglab
