#include "guest/guest.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "util/interrupt.h"
#include "util/text.h"

namespace fraglab {

using nlohmann::json;

void Guest::CheckAll() const {
  ThrowIfInterrupted();
  CheckAlive();
  for (const Guest* peer : peers_) {
    peer->CheckAlive();
  }
}

bool Guest::WaitUntil(const std::function<bool()>& ready, Seconds limit, Seconds interval) const {
  for (const Seconds start = clock_.Now(); !ready(); clock_.Sleep(interval)) {
    CheckAll();
    if (clock_.Now() - start > limit) {
      return false;
    }
  }
  return true;
}

Pending Guest::Begin(const json& request, const Listener& listener) {
  std::string bytes;
  json::to_cbor(request, bytes);
  return {request.contains("argv") ? "`" + ShellWords(request["argv"]) + "`"
                                   : request.at("op").get<std::string>(),
          Start(bytes, [listener](const std::string& event) {
            if (listener) {
              listener(json::from_cbor(event));
            }
          })};
}

bool Guest::Await(const Pending& pending, Seconds limit) {
  const auto answered = [&] {
    WaitFor(pending, Seconds(0.05));
    return pending.Done();
  };
  return WaitUntil(answered, limit, Seconds(0));
}

json Guest::Finish(Pending& pending, Seconds limit) {
  if (!Await(pending, limit)) {
    throw HarnessError(
        fmt::format("{} took over {} s in the {}", pending.what, limit.count(), name()));
  }
  json reply = json::from_cbor(pending.job.reply.get());
  if (reply.contains("error")) {
    throw HarnessError(fmt::format("in the {}: {}", name(), reply["error"].get<std::string>()));
  }
  return reply;
}

json Guest::Call(const json& request, Seconds limit) {
  Pending pending = Begin(request);
  return Finish(pending, limit);
}

Output Guest::Capture(const std::vector<std::string>& argv, Seconds limit) {
  const json reply = Call({{"op", "exec"}, {"argv", argv}}, limit);
  return {reply.at("status"), reply.at("out"), reply.at("err")};
}

std::string Guest::Run(const std::vector<std::string>& argv, Seconds limit) {
  Pending pending = BeginRun(argv);
  return FinishRun(pending, limit);
}

Pending Guest::BeginRun(const std::vector<std::string>& argv) {
  return Begin({{"op", "exec"}, {"argv", argv}});
}

std::string Guest::FinishRun(Pending& pending, Seconds limit) {
  const json reply = Finish(pending, limit);
  if (const int status = reply.at("status"); status != 0) {
    throw HarnessError(fmt::format("in the {}: {} failed with status {}: {}", name(), pending.what,
                                   status, Continued(reply.at("err").get<std::string>())));
  }
  return reply.at("out");
}

std::string Guest::Read(const std::string& path) {
  return Call({{"op", "read"}, {"path", path}}).at("data");
}

void Guest::Write(const std::string& path, const std::string& data) {
  Call({{"op", "write"}, {"path", path}, {"data", data}});
}

void Guest::Mount(const std::string& type, const std::string& source, const std::string& target,
                  const std::string& options) {
  Call({{"op", "mount"},
        {"type", type},
        {"source", source},
        {"target", target},
        {"options", options}});
}

}  // namespace fraglab
