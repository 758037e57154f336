// A shell command in each client, and perhaps one in the server. Their exit status is the result.
#include <fcntl.h>
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "bringup/disks.h"
#include "bringup/link.h"
#include "kinds/workloads.h"
#include "spec/kinds.h"
#include "util/text.h"

namespace fraglab {
namespace {

// As in kselftest.
constexpr int kSkipped = 4;

constexpr uint64_t kMostOutput = 64 << 20;

class CommandWorkload : public Workload {
 public:
  using Workload::Workload;

  Pending Begin() override {
    for (const Topology::Member& member : trial_.guests) {
      if (member.guest != &trial_.client() && !CommandOf(member).empty()) {
        others_.emplace_back(member.guest, Shell(member));
      }
    }
    return Shell(trial_.guests.At(Role::kClient));
  }

  void Ended(const nlohmann::json& reply) override {
    client_succeeded_ = Note(trial_.client(), reply);
  }

  // A server whose client has failed may wait for ever.
  void Check() override {
    const double timeout = trial_.scenario.workload.timeout;
    for (auto& [guest, job] : others_) {
      if (!client_succeeded_ && !job.Done()) {
        continue;
      }
      if (guest->Await(job, Seconds(timeout))) {
        Note(*guest, guest->Finish(job));
      } else {
        trial_.log.Add(guest->name(), event::Hung{fmt::format(
                                          "the {}'s command had not ended {} s after the client's",
                                          guest->name(), timeout)});
      }
    }
  }

  void Collect() override {
    for (const Topology::Member& member : trial_.guests) {
      Fetch(*member.guest);
    }
  }

 private:
  std::string CommandOf(const Topology::Member& member) const {
    return trial_.scenario.own[fmt::format("workload.{}", Name(member.role))];
  }

  Pending Shell(const Topology::Member& member) const {
    const LinkSpec& link = trial_.scenario.link;
    return BeginStreaming(trial_, *member.guest,
                          {{"op", "program-workload"},
                           {"pauses", member.role == Role::kClient},
                           {"argv",
                            {"env", "SERVER=" + Address(link, Role::kServer, member.number),
                             "CLIENT=" + Address(link, Role::kClient, member.number),
                             "OUTPUT=" + kOutputDir, "sh", "-c", CommandOf(member)}}},
                          AsPrinted);
  }

  // A guest's names are not trusted to stay below its directory.
  void Fetch(Guest& guest) const {
    const fs::path top = trial_.output / guest.name();
    const auto names = std::make_shared<std::set<std::string>>();
    Pending job = guest.Begin(
        {{"op", "send-files"}, {"path", kOutputDir}, {"most", kMostOutput}},
        [top, names](const nlohmann::json& piece) {
          const fs::path name = fs::path(piece.at("name").get<std::string>()).lexically_normal();
          Require(name.is_relative() && *name.begin() != "..", "an output file has a bad name");
          fs::create_directories((top / name).parent_path());
          const int how = names->insert(name).second ? O_CREAT | O_TRUNC : O_APPEND;
          WriteAll(Open(top / name, O_WRONLY | how).get(), piece.at("data").get<std::string>(),
                   top / name);
        });
    const uint64_t left_out = guest.Finish(job, CheckLimit(trial_)).at("left_out");
    trial_.log.Add(guest.name(), event::Collected{{names->begin(), names->end()}});
    if (left_out > 0) {
      trial_.log.Add(guest.name(), event::Unmet{fmt::format("{} of the {}'s {} did not fit in {}",
                                                            Counted(left_out, "file"), guest.name(),
                                                            kOutputDir, FormatSize(kMostOutput))});
    }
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

  std::vector<std::pair<Guest*, Pending>> others_;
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
                                              .make = MakeWorkload<CommandWorkload>,
                                              .runs_commands = true};

}  // namespace fraglab
