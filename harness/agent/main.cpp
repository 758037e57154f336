// The guest's init. It runs the host's jobs.

#include <sys/reboot.h>
#include <unistd.h>

#include <chrono>
#include <cstdio>

#include "agent/perturb.h"
#include "agent/port.h"
#include "agent/system.h"

int main() {
  if (::getpid() != 1) {
    std::fputs("fraglab-agent runs only as a guest's init\n", stderr);
    return static_cast<int>(fraglab::ExitCode::kBadInput);
  }
  try {
    fraglab::StartSystem();
    fraglab::ReseedKernel(std::chrono::system_clock::now().time_since_epoch().count());
    const fraglab::Port port;
    fraglab::ReapOrphans();
  } catch (const std::exception& error) {
    // Not by exiting: the kernel would panic, and look as if it were at fault.
    std::fprintf(stderr, "agent: %s\n", error.what());
    ::reboot(RB_AUTOBOOT);
  }
}
