#include "agent/perturb.h"

#include <fcntl.h>
#include <linux/random.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/socket.h>

#include <algorithm>
#include <numeric>
#include <random>

#include "util/files.h"

namespace fraglab {
// Ports, RPC xids and hash secrets are drawn from it.
void ReseedKernel(uint64_t seed) {
  struct {
    int bits = 256;
    int size = 32;
    std::array<uint64_t, 4> words;
  } entropy = {.words = {seed}};
  const Fd random = Open("/dev/random", O_WRONLY);
  if (::ioctl(random.get(), RNDADDENTROPY, &entropy) != 0 ||
      ::ioctl(random.get(), RNDRESEEDCRNG) != 0) {
    throw SystemError("cannot reseed the kernel's random numbers");
  }
}

namespace {

// Takes 1 to 4 MiB, and gives most of it back in pieces of any size and in any order.
void ShufflePages(std::mt19937_64& random) {
  constexpr size_t kPage = 4096;
  constexpr size_t kPiece = 16 * kPage;
  std::vector<size_t> pieces(16 + random() % 48);
  auto* const memory =
      static_cast<char*>(::mmap(nullptr, pieces.size() * kPiece, PROT_READ | PROT_WRITE,
                                MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0));
  if (memory == MAP_FAILED) {
    throw SystemError("cannot map memory");
  }
  std::iota(pieces.begin(), pieces.end(), 0);
  std::ranges::shuffle(pieces, random);
  for (const size_t piece : pieces) {
    const size_t kept = kPage * (random() % 2) * (random() % 8);
    ::madvise(memory + piece * kPiece + kept, kPiece - kept, MADV_DONTNEED);
  }
}

// Leaves up to 16 buffers, of any size up to two pages, queued for good.
void ShuffleSlabs(std::mt19937_64& random) {
  std::array<int, 2> ends;
  if (::socketpair(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0, ends.data()) != 0) {
    throw SystemError("cannot make sockets");
  }
  const std::string bytes(8192, 'x');
  for (uint64_t count = random() % 17; count > 0; --count) {
    ::send(ends.at(count % 2), bytes.data(), 1 + random() % (bytes.size() >> random() % 6), 0);
  }
}

}  // namespace

nlohmann::json Perturb(const Job& job) {
  const uint64_t seed = job["seed"];
  std::mt19937_64 random(seed);
  ReseedKernel(random());
  ShuffleSlabs(random);
  ShufflePages(random);
  return {};
}

}  // namespace fraglab
