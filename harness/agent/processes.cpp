#include "agent/processes.h"

#include <semaphore.h>
#include <sys/mman.h>

#include <array>

#include "program/perform.h"
#include "util/error.h"

namespace fraglab {
namespace {

// Shared with one process. The agent's workers have no descriptors in common.
struct Mailbox {
  sem_t asked;
  sem_t answered;
  std::array<char, 256> line;
  std::array<char, 256> directory;
  int seed;
  int error;
  std::array<uint64_t, 3> numbers;
  size_t stretches;
  std::array<program::Stretch, program::kMostStretches> bytes;
};

std::vector<Mailbox*> mailboxes;

[[noreturn]] void ServeCalls(Mailbox& box) noexcept {
  program::Performer performer;
  while (true) {
    TEMP_FAILURE_RETRY(::sem_wait(&box.asked));
    const program::Result result =
        performer.Perform(program::ParseStep(box.line.data()), box.seed, box.directory.data());
    box.error = result.error;
    box.numbers = {result.offset, result.count, result.file};
    box.stretches = result.bytes.size();
    std::ranges::copy(result.bytes, box.bytes.begin());
    ::sem_post(&box.answered);
  }
}

void Put(const std::string& text, std::array<char, 256>& field) {
  field.at(text.copy(field.data(), field.size() - 1)) = 0;
}

}  // namespace

nlohmann::json StartProcesses(const Job& job) {
  // Made once, for all to share.
  program::Pattern(0, 0);
  program::ParseStep("1a stat f");
  while (mailboxes.size() < job["count"]) {
    void* memory =
        ::mmap(nullptr, sizeof(Mailbox), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED) {
      throw SystemError("cannot map memory");
    }
    Mailbox& box = *mailboxes.emplace_back(static_cast<Mailbox*>(memory));
    ::sem_init(&box.asked, 1, 0);
    ::sem_init(&box.answered, 1, 0);
    const pid_t child = ::fork();
    if (child == 0) {
      ServeCalls(box);
    }
    if (child < 0) {
      throw SystemError("cannot start a process");
    }
  }
  return {};
}

nlohmann::json MakeCalls(const Job& job) {
  Mailbox& box = *mailboxes.at(job["process"]);
  Put(job["directory"], box.directory);
  for (const nlohmann::json& call : job["calls"]) {
    Put(call.at(0), box.line);
    box.seed = call.at(1);
    ::sem_post(&box.asked);
    TEMP_FAILURE_RETRY(::sem_wait(&box.answered));
    nlohmann::json answer = {box.error, box.numbers[0], box.numbers[1], box.numbers[2]};
    for (size_t i = 0; i < box.stretches; ++i) {
      answer.push_back({box.bytes.at(i).length, box.bytes.at(i).value});
    }
    job.emit(answer);
  }
  return {};
}

}  // namespace fraglab
