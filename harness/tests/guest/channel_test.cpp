#include "guest/channel.h"

#include <gmock/gmock.h>
#include <sys/socket.h>

#include <array>

namespace fraglab {
namespace {

using Kind = Envelope::Kind;

class Port : public testing::Test {
 protected:
  Port() {
    std::array<int, 2> ends = {};
    ::socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data());
    agent_ = Fd(ends[1]);
    channel_.emplace(Fd(ends[0]));
  }

  void Tell(const Envelope& envelope, std::string_view message) const {
    SendFrames(envelope, message,
               [&](std::string_view frame) { WriteAll(agent_.get(), frame, "socket"); });
  }

  Fd agent_;
  std::optional<Channel> channel_;
};

TEST_F(Port, EventsAndRepliesFindTheirJobsInAnyOrder) {
  std::vector<std::string> events;
  auto first = channel_->Start("", [&](const std::string& event) { events.push_back(event); });
  auto second = channel_->Start("");
  EXPECT_FALSE(channel_->Greeted());

  Tell({Kind::kHeartbeat}, "");
  Tell({Kind::kEvent, first.id}, "begun");
  Tell({Kind::kReply, second.id}, "two");
  EXPECT_EQ(second.reply.get(), "two");
  EXPECT_TRUE(channel_->Greeted());
  EXPECT_EQ(first.reply.wait_for(Seconds(0)), std::future_status::timeout);
  Tell({Kind::kReply, first.id}, "one");
  EXPECT_EQ(first.reply.get(), "one");
  EXPECT_THAT(events, testing::ElementsAre("begun"));

  EXPECT_FALSE(channel_->Closed());
  ::shutdown(agent_.get(), SHUT_RDWR);
  channel_->Start("");
  for (const Stopwatch waited; !channel_->Closed(); std::this_thread::yield()) {
    ASSERT_LT(waited.Elapsed(), Seconds(60));
  }
}

TEST_F(Port, CarriesAnyBytesBeyondTheSocketsBufferInFramesOfAPage) {
  std::string request(1 << 20, '\0');
  std::ranges::generate(request, [byte = 0]() mutable { return static_cast<char>(byte++ % 251); });
  std::jthread host([&] { channel_->Start(request); });
  std::string received;
  FrameReader frames([&](const Envelope&, std::string message) { received = std::move(message); });
  for (std::array<char, 999> buffer; received.empty();) {
    frames.Feed(
        {buffer.data(), static_cast<size_t>(::read(agent_.get(), buffer.data(), buffer.size()))});
  }
  EXPECT_TRUE(received == request);
  SendFrames({}, request, [](std::string_view frame) { ASSERT_LE(frame.size(), 4096); });
}

}  // namespace
}  // namespace fraglab
