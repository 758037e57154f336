#include "guest/channel.h"

#include <sys/socket.h>
#include <sys/un.h>

#include <array>
#include <cerrno>

namespace fraglab {

Fd ConnectUnix(const fs::path& path) {
  sockaddr_un address = {.sun_family = AF_UNIX};
  if (path.native().size() >= sizeof address.sun_path) {
    throw HarnessError(path.string() + " is too long for a socket: set TMPDIR to a shorter path");
  }
  path.native().copy(address.sun_path, sizeof address.sun_path);
  Fd socket(::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
  if (::connect(socket.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0) {
    return {};
  }
  return socket;
}

Channel::Channel(Fd socket) : socket_(std::move(socket)), receiver_([this] { Receive(); }) {
  const timeval no_progress = {.tv_sec = 10};
  ::setsockopt(socket_.get(), SOL_SOCKET, SO_SNDTIMEO, &no_progress, sizeof no_progress);
}

Channel::~Channel() {
  ::shutdown(socket_.get(), SHUT_RDWR);
}

Channel::Job Channel::Start(const std::string& request, Listener listener) {
  Job job{.id = ++last_id_};
  {
    const std::scoped_lock lock(waiters_mutex_);
    job.reply = (waiters_[job.id] = {std::move(listener)}).reply.get_future();
  }
  Send({Envelope::Kind::kStart, job.id}, request);
  return job;
}

void Channel::Cancel(uint32_t job) {
  Send({Envelope::Kind::kCancel, job}, "");
}

// If this falls short, the guest has stopped or hung, which the wait for the reply will show.
void Channel::Send(const Envelope& envelope, const std::string& message) {
  const std::scoped_lock lock(send_mutex_);
  bool sound = true;
  SendFrames(envelope, message, [&](std::string_view frame) {
    sound = sound && TEMP_FAILURE_RETRY(::send(socket_.get(), frame.data(), frame.size(),
                                               MSG_NOSIGNAL)) == std::ssize(frame);
  });
}

void Channel::Receive() {
  FrameReader frames(std::bind_front(&Channel::Dispatch, this));
  std::array<char, 65536> buffer;
  ssize_t n = 0;
  while ((n = TEMP_FAILURE_RETRY(::read(socket_.get(), buffer.data(), buffer.size()))) > 0) {
    last_heard_ = age_.Elapsed();
    greeted_ = true;
    frames.Feed({buffer.data(), static_cast<size_t>(n)});
  }
  closed_ = true;
}

void Channel::Dispatch(const Envelope& envelope, std::string message) {
  const std::scoped_lock lock(waiters_mutex_);
  const auto found = waiters_.find(envelope.job);
  if (found == waiters_.end()) {
    return;
  }
  Waiter& waiter = found->second;
  try {
    if (envelope.kind == Envelope::Kind::kReply) {
      waiter.reply.set_value(std::move(message));
      waiters_.erase(found);
    } else if (waiter.listener) {
      waiter.listener(message);
    }
  } catch (const std::exception&) {
    waiter.reply.set_exception(std::current_exception());
    waiters_.erase(found);
  }
}

}  // namespace fraglab
