#include "guest/channel.h"

#include <sys/socket.h>
#include <sys/un.h>

#include <array>
#include <cerrno>
#include <charconv>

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

std::future<std::string> Channel::Send(const std::string& request) {
  const std::scoped_lock sending(send_mutex_);
  const std::string line = std::to_string(++last_id_) + " " + request + "\n";
  std::future<std::string> reply;
  {
    const std::scoped_lock lock(pending_mutex_);
    reply = pending_[last_id_].get_future();
  }
  // If this falls short, the guest has stopped or hung, which the wait for the reply will show.
  ::send(socket_.get(), line.data(), line.size(), MSG_NOSIGNAL);
  return reply;
}

void Channel::Receive() {
  std::string line;
  std::array<char, 65536> buffer;
  ssize_t n = 0;
  while ((n = TEMP_FAILURE_RETRY(::read(socket_.get(), buffer.data(), buffer.size()))) > 0) {
    last_heard_ = age_.Elapsed();
    greeted_ = true;
    for (const char c : std::string_view(buffer.data(), n)) {
      if (c == '\n') {
        Dispatch(std::exchange(line, {}));
      } else {
        line += c;
      }
    }
  }
  closed_ = true;
}

void Channel::Dispatch(std::string_view line) {
  long id = 0;
  const char* body = std::from_chars(line.begin(), line.end(), id).ptr;
  const std::scoped_lock lock(pending_mutex_);
  if (auto waiting = pending_.extract(id)) {
    waiting.mapped().set_value(std::string(body, line.end()));
  }
}

}  // namespace fraglab
