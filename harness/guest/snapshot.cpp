#include "guest/snapshot.h"

#include <fcntl.h>
#include <fmt/format.h>

namespace fraglab {
namespace {

// By which another process can open it.
std::string PathOf(const Fd& file) {
  return fmt::format("/proc/{}/fd/{}", ::getpid(), file.get());
}

Fd SaveState(const Guest& guest) {
  const TempDir scratch;
  Fd state = Open(scratch.path() / "state", O_RDWR | O_CREAT);
  guest.Monitor("migrate_set_parameter max-bandwidth 100G");
  guest.Monitor(fmt::format(R"(migrate -d "exec:cat >{}")", PathOf(state)));
  std::string status;
  const auto is = [&](const std::string& word) {
    return status.find("Migration status: " + word) != std::string::npos;
  };
  guest.WaitUntil(
      [&] {
        status = guest.Monitor("info migrate");
        return is("completed") || is("failed");
      },
      Guest::kUsualLimit, Seconds(0.02));
  if (!is("completed")) {
    throw RigFailure(fmt::format("cannot save the {} in {}: make room there, or give --fresh",
                                 guest.name(), fs::temp_directory_path().string()));
  }
  return state;
}

}  // namespace

std::unique_lock<std::mutex> Snapshot::Claim() {
  std::unique_lock lock(mutex_);
  if (!saved_.empty()) {
    lock.unlock();
  }
  return lock;
}

void Snapshot::Save(const std::vector<Guest*>& guests) {
  for (const Guest* guest : guests) {
    guest->Monitor("stop");
  }
  std::map<std::string, Saved> saved;
  for (const Guest* guest : guests) {
    saved[guest->name()] = {SaveState(*guest), ReadFile(guest->spec().console_log)};
  }
  for (const Guest* guest : guests) {
    guest->Monitor("cont");
  }
  saved_ = std::move(saved);
}

GuestSpec Snapshot::Restored(GuestSpec spec) const {
  if (const auto saved = saved_.find(spec.name); saved != saved_.end()) {
    WriteFile(spec.console_log, saved->second.console);
    spec.log_goes_on = true;
    spec.state = PathOf(saved->second.state);
  }
  return spec;
}

}  // namespace fraglab
