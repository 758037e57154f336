#include "trial/command_workload.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "trial/link.h"
#include "util/text.h"

namespace fraglab {
namespace {

using nlohmann::json;

constexpr size_t kOutputKept = 8 << 10;
// As in kselftest.
constexpr int kSkipped = 4;

json Shell(const char* op, const std::string& command, const LinkSpec& link) {
  return {{"op", op},
          {"argv",
           {"env", "SERVER=" + Address(link, "server"), "CLIENT=" + Address(link, "client"), "sh",
            "-c", command}}};
}

}  // namespace

Pending CommandWorkload::Begin() {
  if (!scenario_.workload.server.empty()) {
    server_ = rig_.server().Begin(Shell("exec", scenario_.workload.server, scenario_.link));
  }
  return rig_.client().Begin(Shell("program-workload", scenario_.workload.client, scenario_.link));
}

void CommandWorkload::Record(const json& reply) {
  trial_.calls.close = "ok";
  Note("client", reply);
}

// A server whose client has failed may wait for ever.
void CommandWorkload::Check() {
  if (server_ &&
      (server_->Done() || (trial_.calls.close == "ok" && trial_.missing_evidence.empty()))) {
    Note("server", rig_.server().Finish(*server_, CheckLimit()));
  }
}

void CommandWorkload::Note(const std::string& guest, const json& reply) {
  const std::string text = reply.at("out").get<std::string>() + reply.at("err").get<std::string>();
  trial_.output += text.substr(text.size() - std::min(text.size(), kOutputKept));
  const int status = reply.at("status");
  if (status == 126 || status == 127) {
    throw HarnessError(fmt::format("workload.{} did not start: {}", guest, Trim(text)));
  }
  if (status == kSkipped) {
    trial_.missing_evidence = fmt::format("workload.{} skipped its test", guest);
  } else if (status != 0) {
    trial_.calls.close = fmt::format("status {} in the {}", status, guest);
  }
}

}  // namespace fraglab
