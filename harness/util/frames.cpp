#include "util/frames.h"

#include <cstring>

namespace fraglab {
namespace {

// Both ends are of one build and one byte order.
struct FrameHeader {
  uint32_t job;
  uint16_t length;
  Envelope::Kind kind;
  uint8_t more;
};

}  // namespace

void SendFrames(const Envelope& envelope, std::string_view message,
                const std::function<void(std::string_view frame)>& send) {
  for (bool more = true; more;) {
    const std::string_view part = message.substr(0, kLargestFrame - sizeof(FrameHeader));
    message.remove_prefix(part.size());
    more = !message.empty();
    const FrameHeader header = {envelope.job, static_cast<uint16_t>(part.size()), envelope.kind,
                                static_cast<uint8_t>(more)};
    send(std::string(reinterpret_cast<const char*>(&header), sizeof header).append(part));
  }
}

void FrameReader::Feed(std::string_view bytes) {
  std::string_view rest = unread_.append(bytes);
  for (FrameHeader header = {}; rest.size() >= sizeof header;) {
    std::memcpy(&header, rest.data(), sizeof header);
    if (rest.size() < sizeof header + header.length) {
      break;
    }
    const Envelope envelope = {header.kind, header.job};
    partial_[envelope].append(rest.substr(sizeof header, header.length));
    rest.remove_prefix(sizeof header + header.length);
    if (header.more == 0) {
      sink_(envelope, std::move(partial_.extract(envelope).mapped()));
    }
  }
  unread_.erase(0, unread_.size() - rest.size());
}

}  // namespace fraglab
