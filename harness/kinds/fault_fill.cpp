// A file takes all but `leave` bytes of the export, or of a guest's memory.
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <cerrno>

#include "bringup/nfs.h"
#include "evidence/counters.h"
#include "spec/kinds.h"
#include "util/regex.h"
#include "util/text.h"

namespace fraglab {
namespace {

const std::string kFiller = kExportDir + "/.filler";
const std::string kHog = "/run/hog";
// With less, the OOM killer comes.
constexpr uint64_t kLeastMemory = 24 << 20;

uint64_t LeaveOf(const Fault& fault, uint64_t usual) {
  return fault.own["fault.leave"].empty() ? usual : ParseSize(fault.own["fault.leave"]);
}

Rules FullRules(const Scenario& scenario, const Fault& fault) {
  return {{fault.guest == Role::kServer, "only the server has an export"},
          {LeaveOf(fault, 0) < scenario.exported.size,
           "'full' needs an export.size above fault.leave"}};
}

// The last of a procedure's numbers in mountstats is its errors.
std::string FailedWrites(const TrialContext& trial) {
  std::string counts;
  for (const auto& [role, guest, number] : trial.guests) {
    std::string errors;
    PartialMatch(guest->Read("/proc/self/mountstats"), R"((?m)^\s*WRITE:.* (\d+)$)", &errors);
    counts += errors + " ";
  }
  return counts;
}

FaultKind::Done FillExport(const TrialContext& trial, const Fault& fault) {
  trial.server().Write("/run/failed-writes", FailedWrites(trial));
  trial.server().Call({{"op", "fill"}, {"path", kFiller}, {"leave", LeaveOf(fault, 0)}});
  return {};
}

// ext4 has the blocks back only once its journal says so.
bool EmptyExport(const TrialContext& trial, const Fault& /*fault*/) {
  trial.server().Run({"sh", "-c", R"(rm -f "$0" && sync)", kFiller});
  return FailedWrites(trial) != trial.server().Read("/run/failed-writes");
}

Rules ReclaimRules(const Scenario& /*scenario*/, const Fault& fault) {
  return {{LeaveOf(fault, kLeastMemory) >= kLeastMemory,
           fmt::format("'reclaim' must leave at least {}", FormatSize(kLeastMemory))}};
}

int64_t PagesScanned(Guest& guest) {
  return ParseKeyValues(guest.Read("/proc/vmstat"))["pgscan_file"];
}

FaultKind::Done FillMemory(const TrialContext& trial, const Fault& fault) {
  Guest& guest = *trial.VictimOf(fault).guest;
  uint64_t kilobytes = 0;
  PartialMatch(guest.Read("/proc/meminfo"), R"(MemAvailable: *(\d+))", &kilobytes);
  const uint64_t leave = std::min(LeaveOf(fault, kLeastMemory), kilobytes << 10);
  guest.Mount("tmpfs", "hog", kHog, fmt::format("size={}", (kilobytes << 10) - leave + 4096));
  guest.Call({{"op", "fill"}, {"path", kHog + "/hog"}, {"leave", 0}});
  guest.Write("/run/scanned", std::to_string(PagesScanned(guest)));
  return {};
}

bool FreeMemory(const TrialContext& trial, const Fault& fault) {
  Guest& guest = *trial.VictimOf(fault).guest;
  const bool reclaimed = PagesScanned(guest) > std::stoll(guest.Read("/run/scanned"));
  guest.Run({"umount", kHog});
  return reclaimed;
}

}  // namespace

extern const FaultKind kFullFault = {
    .name = "full",
    .own_keys = {"fault.leave"},
    .rules = FullRules,
    .inject = FillExport,
    .heal = EmptyExport,
    .licence = [](const Fault&) { return program::Licence{.error = ENOSPC}; }};

extern const FaultKind kReclaimFault = {.name = "reclaim",
                                        .own_keys = {"fault.leave"},
                                        .rules = ReclaimRules,
                                        .inject = FillMemory,
                                        .heal = FreeMemory,
                                        .licence = [](const Fault&) { return program::Licence(); }};

}  // namespace fraglab
