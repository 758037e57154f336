#include "tests/fuzz/targets.h"

#include <sstream>

#include "doctor/diagnosis.h"
#include "doctor/log.h"
#include "doctor/mirror.h"
#include "doctor/snapshot.h"
#include "evidence/console.h"
#include "evidence/counters.h"
#include "evidence/ktap.h"
#include "evidence/trace.h"
#include "integrity/journal.h"

namespace fraglab {
namespace {

void Refusable(const auto& parse) {
  try {
    parse();
  } catch (const Error&) {
    // Ignored: most inputs should be refused.
  }
}

// The same bytes as a log, as tables, and as each kind of file that is read by its path.
void Examine(const std::string& text) {
  doctor::Snapshot snapshot;
  doctor::LogReader log(snapshot.logs["var/log/syslog"]);
  log.Feed(text);
  log.Finish();
  for (const char* path :
       {"proc/mounts", "proc/net/route", "sys/class/net/ib0/mtu", "sys/class/net/ib0/flags",
        "sys/class/infiniband/mthca0/fw_ver", "sys/class/infiniband/mthca0/ports/1/state"}) {
    snapshot.tables[path] = text;
  }
  const doctor::Host host = HostOf(snapshot);
  doctor::ToJson({&host, 1});
  Refusable([&] { MirrorScenario(host); });
}

// A fuzzer cannot guess a checksum, so the header is made whole from its fields.
void ReadBlock(std::string_view bytes) {
  DecodeHeader(bytes);
  BlockHeader header;
  bytes.copy(reinterpret_cast<char*>(&header), sizeof header);
  std::string block(kBlockSize, '\0');
  FillBlocks(header, header.offset / kBlockSize * kBlockSize, block);
  if (const std::optional<BlockHeader> read = DecodeHeader(block)) {
    MatchBlocks(*read, read->offset, bytes);
    Refusable([&] { WritePlan::Of(*read).Validate(); });
  }
}

}  // namespace

void ParseAnything(std::string_view bytes) {
  const std::string text(bytes);
  Examine(text);
  ReadBlock(bytes);
  ParseKtap(bytes);
  ParseTrace(bytes, 0);
  for (const KernelReport& report : FindKernelReports(bytes)) {
    Signature(report);
  }
  Refusable([&] { ParseSnmp(bytes); });
  Refusable([&] { ParseKeyValues(bytes); });
  Refusable([&] { ParseBuddyinfo(bytes); });
  std::istringstream journal(text);
  Refusable([&] { ReadJournal(journal, "journal"); });
}

}  // namespace fraglab
