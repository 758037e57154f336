#include "guest/qmp.h"

#include <sys/socket.h>

#include <array>

#include "guest/channel.h"

namespace fraglab {

std::optional<nlohmann::json> AskQemu(const fs::path& socket, const std::string& command,
                                      const nlohmann::json& arguments) {
  constexpr timeval kLimit = {.tv_sec = 10};
  const Fd qemu = ConnectUnix(socket);
  ::setsockopt(qemu.get(), SOL_SOCKET, SO_RCVTIMEO, &kLimit, sizeof kLimit);
  const std::string request =
      R"({"execute": "qmp_capabilities"})" +
      nlohmann::json{{"execute", command}, {"arguments", arguments}, {"id", 1}}.dump();
  if (::send(qemu.get(), request.data(), request.size(), MSG_NOSIGNAL) != std::ssize(request)) {
    return std::nullopt;
  }
  std::string text;
  std::array<char, 4096> buffer{};
  while (const ssize_t size = ::recv(qemu.get(), buffer.data(), buffer.size(), 0)) {
    if (size < 0 && errno != EINTR) {
      break;
    }
    text.append(buffer.data(), std::max<ssize_t>(size, 0));
    // A greeting, the first reply and any events come before it.
    for (size_t end = 0; (end = text.find('\n')) != std::string::npos; text.erase(0, end + 1)) {
      if (auto reply = nlohmann::json::parse(text.substr(0, end), nullptr, false);
          reply.contains("id")) {
        return reply;
      }
    }
  }
  return std::nullopt;
}

}  // namespace fraglab
