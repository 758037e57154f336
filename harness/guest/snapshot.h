// Booted guests, saved in the cache so that others can start from where they stood.
#pragma once

#include <mutex>

#include "guest/qemu_guest.h"

namespace fraglab {

class Snapshot {
 public:
  // How many stay in the cache, at some 200 MB for a pair of guests.
  static constexpr size_t kKept = 10;
  // Those of a run all stay until it ends.
  static constexpr size_t kMostOfARun = 24;

  // Under KVM a boot is too quick for this to pay, and counting instructions rules it out.
  static bool Suits(const Machine& machine) {
    return machine.accelerator == "tcg" && !machine.icount;
  }

  // One that restores and saves nothing.
  Snapshot() = default;
  // `setup` is all, beside the machine, that makes the guests what they are. Waits for any other
  // thread that is about to save the same.
  Snapshot(const Machine& machine, const std::string& setup);

  bool exists() const { return exists_; }
  // `spec`, to start from the saved guest of its name, if any. Its log begins with that guest's.
  GuestSpec Restored(GuestSpec spec) const;
  fs::path NotePath() const { return entry_ / "note"; }

  // Unless it exists. Stops all the guests, so that they agree on what has passed between them, and
  // then lets them go on.
  void Save(const std::vector<QemuGuest*>& guests, const std::string& note = "");

 private:
  fs::path entry_;
  bool exists_ = false;
  std::unique_lock<std::mutex> saving_;
};

}  // namespace fraglab
