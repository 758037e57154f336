// Messages of any bytes and any length over one stream, in frames of at most a page. A guest whose
// memory is fragmented can still send those, and a long message holds up no other.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>

namespace fraglab {

inline constexpr size_t kLargestFrame = 4096;

struct Envelope {
  // One end starts and cancels a job. The other sends its events, and then its one reply.
  enum class Kind : uint8_t { kStart, kCancel, kEvent, kReply, kHeartbeat };

  Kind kind = Kind::kHeartbeat;
  uint32_t job = 0;

  auto operator<=>(const Envelope&) const = default;
};

// `send` must not interleave the bytes of two frames.
void SendFrames(const Envelope& envelope, std::string_view message,
                const std::function<void(std::string_view frame)>& send);

class FrameReader {
 public:
  using Sink = std::function<void(const Envelope&, std::string message)>;

  explicit FrameReader(Sink sink) : sink_(std::move(sink)) {}
  void Feed(std::string_view bytes);

 private:
  Sink sink_;
  std::string unread_;
  std::map<Envelope, std::string> partial_;
};

}  // namespace fraglab
