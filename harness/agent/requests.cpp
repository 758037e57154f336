#include "agent/requests.h"

#include <nlohmann/json.hpp>

#include "agent/pause.h"
#include "agent/sampler.h"
#include "agent/send_cost.h"
#include "agent/system.h"
#include "agent/workloads.h"
#include "doctor/diagnosis.h"
#include "doctor/snapshot.h"
#include "util/process.h"

namespace fraglab {
namespace {

using nlohmann::json;

json Exec(const json& request) {
  const Output output = Capture({.argv = request.at("argv")});
  return {{"status", output.status}, {"out", output.out}, {"err", output.err}};
}

json Read(const json& request) {
  return {{"data", ReadFile(request.at("path").get<std::string>())}};
}

json Write(const json& request) {
  WriteFile(request.at("path").get<std::string>(), request.at("data").get<std::string>());
  return {};
}

json MountRequest(const json& request) {
  Mount(request.at("type"), request.at("source"), request.at("target"), request.at("options"));
  return {};
}

json Shell(const json& /*request*/) {
  RunConsoleShell();
  return {};
}

json Doctor(const json& /*request*/) {
  const doctor::Host host = HostOf(doctor::TakeLiveSnapshot());
  return {{"link_trouble", LinkTrouble(host)},
          {"diagnosis", json::parse(doctor::ToJson({&host, 1}))}};
}

const std::map<std::string, json (*)(const json&)> kRequests = {
    {"exec", Exec},
    {"read", Read},
    {"write", Write},
    {"mount", MountRequest},
    {"shell", Shell},
    {"write-workload", WriteWorkload},
    {"read-workload", ReadWorkload},
    {"program-workload", ProgramWorkload},
    {"find-zeros", FindZeros},
    {"await-pause", AwaitPause},
    {"resume", Resume},
    {"verify", Verify},
    {"doctor", Doctor},
    {"clock", Clock},
    {"sample", SampleFiles},
    {"stop-sampling", StopSampling},
    {"send-cost", SendCost},
};

}  // namespace

std::string HandleRequest(const std::string& request) {
  json reply;
  try {
    const json parsed = json::parse(request);
    reply = kRequests.at(parsed.at("op"))(parsed);
  } catch (const std::exception& error) {
    reply = {{"error", error.what()}};
  }
  return reply.dump(-1, ' ', false, json::error_handler_t::replace);
}

}  // namespace fraglab
