#include "guest/snapshot.h"

#include <fcntl.h>
#include <fmt/format.h>

#include "kernel/cache.h"
#include "util/hash.h"
#include "util/interrupt.h"
#include "util/paths.h"
#include "util/progress.h"

namespace fraglab {
namespace {

std::mutex& MutexOf(const fs::path& entry) {
  static std::mutex mutex;
  static std::map<fs::path, std::mutex> mutexes;
  const std::scoped_lock lock(mutex);
  return mutexes[entry];
}

void SaveState(const QemuGuest& guest, const fs::path& file) {
  // By its descriptor, as QEMU gives the command to a shell.
  const Fd state = Open(file, O_WRONLY | O_CREAT);
  guest.Monitor("migrate-set-parameters", {{"max-bandwidth", uint64_t{100} << 30}});
  guest.Monitor("migrate",
                {{"uri", fmt::format("exec:cat >/proc/{}/fd/{}", ::getpid(), state.get())}});
  std::string status;
  guest.WaitUntil(
      [&] {
        status = guest.Monitor("query-migrate").value("status", "");
        return status == "completed" || status == "failed";
      },
      Guest::kUsualLimit, Seconds(0.02));
  if (status != "completed") {
    guest.Monitor("migrate_cancel");
    throw HarnessError("QEMU did not write " + file.string());
  }
}

}  // namespace

// The paths are those of cache entries, named by their content. A guest knows its host's TSC rate.
Snapshot::Snapshot(const Machine& machine, const std::string& setup)
    : entry_(CacheDir() / "snapshots" /
             Hasher()
                 .Add(machine.vmlinux.native())
                 .Add(machine.initramfs.native())
                 .Add(machine.shares.native())
                 .Add(fmt::format("{} {}", machine.cpus, machine.append))
                 .Add(QemuVersion())
                 .Add(ReadFile("/proc/sys/kernel/random/boot_id"))
                 .Add(setup)
                 .Hex()),
      saving_(MutexOf(entry_)) {
  exists_ = UseRecent(entry_);
  if (exists_) {
    saving_.unlock();
  }
}

GuestSpec Snapshot::Restored(GuestSpec spec) const {
  if (exists_) {
    WriteFile(spec.console_log, ReadFile(entry_ / (spec.name + ".log")));
    spec.log_goes_on = true;
    spec.state = entry_ / spec.name;
  }
  return spec;
}

void Snapshot::Save(const std::vector<QemuGuest*>& guests, const std::string& note) {
  if (!saving_) {
    return;
  }
  for (QemuGuest* guest : guests) {
    guest->WaitForBoot();
    guest->Pause(true);
  }
  try {
    RequireSpace(uint64_t{2} << 30, "a snapshot, with room to spare,");
    ProduceRecent(entry_, kKept, [&](const fs::path& draft) {
      WriteFile(draft / NotePath().filename(), note);
      for (const QemuGuest* guest : guests) {
        SaveState(*guest, draft / guest->name());
        fs::copy_file(guest->spec().console_log, draft / (guest->name() + ".log"));
      }
    });
  } catch (const Error& error) {
    ThrowIfInterrupted();
    Say(fmt::format("going on without a snapshot: {}", error.what()));
  }
  for (QemuGuest* guest : guests) {
    guest->Pause(false);
  }
  saving_.unlock();
}

}  // namespace fraglab
