#include "guest/guest.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "util/interrupt.h"
#include "util/text.h"

namespace fraglab {

using nlohmann::json;

void Guest::CheckRig() const {
  ThrowIfInterrupted();
  vm_->CheckAlive();
  if (peer_ != nullptr) {
    peer_->vm_->CheckAlive();
  }
}

bool Guest::WaitUntil(const std::function<bool()>& ready, Seconds limit, Seconds interval) const {
  for (const Stopwatch waited; !ready(); std::this_thread::sleep_for(interval)) {
    CheckRig();
    if (waited.Elapsed() > limit) {
      return false;
    }
  }
  return true;
}

bool Guest::WaitForBoot(Seconds limit) {
  return WaitUntil([&] { return vm_->Booted(); }, limit, Seconds(0.01));
}

Pending Guest::Begin(const json& request) {
  // A virtio port drops what arrives before the guest has opened it.
  WaitForBoot();
  const std::string line = request.dump(-1, ' ', false, json::error_handler_t::replace);
  return {request.contains("argv") ? "`" + ShellWords(request["argv"]) + "`"
                                   : request.at("op").get<std::string>(),
          vm_->channel().Send(line)};
}

json Guest::Finish(Pending& pending, Seconds limit) {
  const auto answered = [&] {
    return pending.reply.wait_for(Seconds(0.05)) == std::future_status::ready;
  };
  if (!WaitUntil(answered, limit, Seconds(0))) {
    throw HarnessError(
        fmt::format("{} took over {} s in the {}", pending.what, limit.count(), name()));
  }
  json reply = json::parse(pending.reply.get());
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
  const Output output = Capture(argv, limit);
  if (output.status != 0) {
    throw HarnessError(fmt::format("in the {}: `{}` failed with status {}: {}", name(),
                                 ShellWords(argv), output.status, Continued(output.err)));
  }
  return output.out;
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

void Guest::ScanForLeaks() {
  if (!vm_->spec().machine.debug) {
    return;
  }
  // kmemleak reports an object once it is 5 s old, and has not changed between two scans. The
  // write fails if kmemleak has turned itself off.
  const std::string control = "/sys/kernel/debug/kmemleak";
  Write(control, "scan");
  Sleep(Seconds(5));
  Write(control, "scan");
  if (const std::string leaks = Read(control); !leaks.empty()) {
    Run({"dd", "if=" + control, "of=/dev/console"});
  }
}

void Guest::PlugCable(bool in) const {
  Monitor(in ? "set_link cable on" : "set_link cable off");
}

void Guest::Pause(bool paused) {
  Monitor(paused ? "stop" : "cont");
  vm_->NotePaused(paused);
}

std::string Guest::Monitor(const std::string& command) const {
  const std::optional<std::string> answer = vm_->TellMonitor(command);
  if (!answer) {
    CheckRig();
    throw HarnessError(fmt::format("the monitor of the {}'s QEMU does not answer", name()));
  }
  return *answer;
}

void Guest::Reset() {
  GuestSpec spec = vm_->spec();
  spec.log_goes_on = true;
  spec.state.clear();
  vm_.emplace(spec);
}

void Guest::Shell() {
  Call({{"op", "shell"}}, Seconds::max());
}

}  // namespace fraglab
