// Ctrl-C as an exception, so that destructors end children and remove scratch files.
#pragma once

namespace fraglab {

// After this, SIGINT, SIGTERM and SIGHUP only set a flag, which every wait polls.
void CatchInterrupts();
bool Interrupted();
// Throws an Error with ExitCode::kInterrupted once the flag is set.
void ThrowIfInterrupted();

// For work that may hang in the kernel, where no flag is polled: on a dead hard mount, fsync and
// close outlast even SIGKILL. Returns in a child process, which dies with its parent. The parent
// ends as the child does or, after an interrupt, within a second and with ExitCode::kInterrupted.
// Call it after CatchInterrupts, and before any thread is started.
void ContinueInChild();

}  // namespace fraglab
