// A shell command in the client, and perhaps one in the server. Their exit status is the result.
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "bringup/link.h"
#include "kinds/workloads.h"
#include "spec/kinds.h"
#include "util/text.h"

namespace fraglab {
namespace {

// As in kselftest.
constexpr int kSkipped = 4;

class CommandWorkload : public Workload {
 public:
  using Workload::Workload;

  Pending Begin() override {
    if (!trial_.scenario.own["workload.server"].empty()) {
      server_ = Shell(Role::kServer);
    }
    return Shell(Role::kClient);
  }

  void Ended(const nlohmann::json& reply) override {
    client_succeeded_ = Note(trial_.client(), reply);
  }

  // A server whose client has failed may wait for ever.
  void Check() override {
    Guest& server = trial_.server();
    if (!server_ || !(client_succeeded_ || server_->Done())) {
      return;
    }
    if (const double timeout = trial_.scenario.workload.timeout;
        server.Await(*server_, Seconds(timeout))) {
      Note(server, server.Finish(*server_));
    } else {
      trial_.log.Add(server.name(),
                     event::Hung{fmt::format(
                         "workload.server had not ended {} s after the client's", timeout)});
    }
  }

 private:
  Pending Shell(Role role) const {
    const LinkSpec& link = trial_.scenario.link;
    return BeginStreaming(trial_, trial_.guests[role],
                          {{"op", "program-workload"},
                           {"pauses", role == Role::kClient},
                           {"argv",
                            {"env", "SERVER=" + Address(link, Role::kServer),
                             "CLIENT=" + Address(link, Role::kClient), "sh", "-c",
                             trial_.scenario.own[fmt::format("workload.{}", Name(role))]}}},
                          AsPrinted);
  }

  // Returns whether it succeeded.
  bool Note(const Guest& guest, const nlohmann::json& reply) const {
    const int status = reply.at("status");
    if (status == 126 || status == 127) {
      throw HarnessError(fmt::format("workload.{} did not start: {}", guest.name(),
                                     Continued(trial_.log.TextOf<event::Printed>(guest.name()))));
    }
    if (status == kSkipped) {
      trial_.log.Add(guest.name(),
                     event::Unmet{fmt::format("workload.{} skipped its test", guest.name())});
    }
    trial_.log.Add(guest.name(), event::Exited{status == kSkipped ? 0 : status});
    return status == 0;
  }

  std::optional<Pending> server_;
  bool client_succeeded_ = false;
};

Rules CommandWorkloadRules(const Scenario& scenario) {
  return {
      {!scenario.own["workload.client"].empty(), "workload.kind 'command' needs workload.client"}};
}

}  // namespace

extern const WorkloadKind kCommandWorkload = {.name = "command",
                                              .own_keys = {"workload.client", "workload.server"},
                                              .has_file = false,
                                              .rules = CommandWorkloadRules,
                                              .make = MakeWorkload<CommandWorkload>};

}  // namespace fraglab
