#include "agent/requests.h"

#include "agent/datagram_cost.h"
#include "agent/inspect.h"
#include "agent/pause.h"
#include "agent/perturb.h"
#include "agent/processes.h"
#include "agent/storage.h"
#include "agent/system.h"
#include "agent/watch.h"
#include "agent/workloads.h"
#include "doctor/diagnosis.h"
#include "doctor/snapshot.h"
#include "util/process.h"

namespace fraglab {
namespace {

using nlohmann::json;

json Exec(const Job& job) {
  const Output output = Capture({.argv = job["argv"]});
  return {{"status", output.status}, {"out", output.out}, {"err", output.err}};
}

json Read(const Job& job) {
  return {{"data", ReadFile(job["path"].get<std::string>())}};
}

json Write(const Job& job) {
  WriteFile(job["path"].get<std::string>(), job["data"].get<std::string>());
  return {};
}

json MountRequest(const Job& job) {
  Mount(job["type"], job["source"], job["target"], job["options"]);
  return {};
}

json Shell(const Job& /*job*/) {
  RunConsoleShell();
  return {};
}

json Doctor(const Job& /*job*/) {
  const doctor::Host host = HostOf(doctor::TakeLiveSnapshot());
  return {{"link_trouble", LinkTrouble(host)},
          {"diagnosis", json::parse(doctor::ToJson({&host, 1}))}};
}

const std::map<std::string, json (*)(const Job&)> kRequests = {
    {"exec", Exec},
    {"read", Read},
    {"write", Write},
    {"mount", MountRequest},
    {"shell", Shell},
    {"write-workload", WriteWorkload},
    {"read-workload", ReadWorkload},
    {"program-workload", ProgramWorkload},
    {"start-processes", StartProcesses},
    {"make-calls", MakeCalls},
    {"next-directory", NextDirectory},
    {"fill", Fill},
    {"send-files", SendFiles},
    {"find-zeros", FindZeros},
    {"await-pause", AwaitPause},
    {"resume", Resume},
    {"verify", Verify},
    {"doctor", Doctor},
    {"clock", ReadClock},
    {"sample", SampleFiles},
    {"follow", FollowFile},
    {"inspect", Inspect},
    {"perturb", Perturb},
    {"send-cost", SendCost},
    {"receive-cost", ReceiveCost},
};

}  // namespace

json HandleJob(const Job& job) {
  try {
    return kRequests.at(job["op"])(job);
  } catch (const std::exception& error) {
    return {{"error", error.what()}};
  }
}

}  // namespace fraglab
