#include "guest/snapshot.h"

#include <fcntl.h>
#include <fmt/format.h>

#include <algorithm>

#include "util/progress.h"

namespace fraglab {
namespace {

// By which another process can open it.
std::string PathOf(const Fd& file) {
  return fmt::format("/proc/{}/fd/{}", ::getpid(), file.get());
}

// Invalid if it could not be written.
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
  return is("completed") ? std::move(state) : Fd();
}

}  // namespace

std::unique_lock<std::mutex> Snapshot::Claim() {
  std::unique_lock lock(mutex_);
  if (settled_) {
    lock.unlock();
  }
  return lock;
}

void Snapshot::Save(const std::vector<Guest*>& guests) {
  for (Guest* guest : guests) {
    guest->Pause(true);
  }
  std::map<std::string, Saved> saved;
  for (const Guest* guest : guests) {
    saved[guest->name()] = {SaveState(*guest), ReadFile(guest->spec().console_log)};
  }
  for (Guest* guest : guests) {
    guest->Pause(false);
  }
  settled_ = true;
  if (std::ranges::all_of(saved, [](const auto& one) { return bool(one.second.state); })) {
    saved_ = std::move(saved);
  } else {
    Say(fmt::format("no room for a snapshot in {}: each guest will boot",
                    fs::temp_directory_path().string()));
  }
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
