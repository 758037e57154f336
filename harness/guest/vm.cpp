#include "guest/vm.h"

#include <fcntl.h>
#include <fmt/format.h>

#include "guest/guest.h"
#include "guest/qmp.h"
#include "util/progress.h"
#include "util/text.h"

namespace fraglab {
namespace {

constexpr Seconds kStartLimit(30);
constexpr Seconds kBootLimit(90);
constexpr Seconds kSilenceLimit(15);
constexpr Seconds kPanicLimit(5);
constexpr Seconds kPoll(0.005);

fs::path StderrPath(const GuestSpec& spec) {
  return spec.sockets / (spec.name + ".stderr");
}

Process Launch(const GuestSpec& spec) {
  const Fd errors = Open(StderrPath(spec), O_WRONLY | O_CREAT | O_TRUNC);
  const Command command{.argv = QemuCommand(spec),
                        .stdin_fd = spec.interactive ? STDIN_FILENO : -1,
                        .stdout_fd = spec.interactive ? STDOUT_FILENO : -1,
                        .stderr_fd = errors.get(),
                        .foreground = spec.interactive};
  SayVerbose(ShellWords({"mkdir", "-p", spec.sockets, spec.console_log.parent_path()}) + " && " +
             ShellWords(command.argv));
  return Process(command);
}

}  // namespace

Vm::Vm(const GuestSpec& spec) : spec_(spec), qemu_(Launch(spec)) {
  const Stopwatch starting;
  const auto cable_ready = [&] {
    return !spec.listens || fs::exists(spec.sockets / GuestSpec::CableName(spec.cables.back()));
  };
  Fd socket;
  while (!cable_ready() || !(socket = ConnectUnix(spec.AgentSocket()))) {
    if (qemu_.WaitFor(kPoll) || starting.Elapsed() > kStartLimit) {
      throw HarnessError(fmt::format("QEMU did not start the {}{}", spec.name, QemuComplaint()));
    }
  }
  channel_ = std::make_unique<Channel>(std::move(socket));
}

void Vm::CheckAlive() const {
  if (channel_->Closed()) {
    throw GuestLost(fmt::format("the {} stopped{}", spec_.name, QemuComplaint()),
                    !qemu_.EndsBySignal() && QemuComplaint().empty());
  }
  const Seconds limit = Booted() ? kSilenceLimit : kBootLimit;
  if (spec_.gdb || paused_ || channel_->Silence() < limit) {
    return;
  }
  AskQemu(spec_.MonitorSocket(), "inject-nmi");
  for (const Stopwatch waited; !channel_->Closed() && waited.Elapsed() < kPanicLimit;) {
    std::this_thread::sleep_for(kPoll);
  }
  throw GuestLost(fmt::format("the {} hung: it was silent for {} s", spec_.name, limit.count()),
                  true);
}

void Vm::NotePaused(bool paused) {
  channel_->ForgetSilence();
  paused_ = paused;
}

std::string Vm::QemuComplaint() const {
  const std::string text(Trim(ReadFile(StderrPath(spec_))));
  return text.empty() ? "" : ": " + text;
}

}  // namespace fraglab
