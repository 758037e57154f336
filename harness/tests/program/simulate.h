// A file system in memory on which every call takes effect at once, unless a test says otherwise.
#pragma once

#include <fcntl.h>

#include <array>
#include <cerrno>
#include <map>
#include <memory>
#include <utility>

#include "program/history.h"

namespace fraglab::program {

// What goes wrong in one step.
struct Twist {
  bool lost = false;  // it reports success, and does nothing
  int error = 0;      // it fails, and does nothing
  Licence licence;
};

class Simulation {
 public:
  History Run(const Program& program, const std::map<size_t, Twist>& twists = {}) {
    History history;
    for (const Step& step : program) {
      const size_t index = history.calls.size();
      const Twist twist = twists.contains(index) ? twists.at(index) : Twist();
      Call call{step, static_cast<int>(index * 7 % kPhases), 2 * index,
                step.background ? 2 * program.size() : 2 * index + 1};
      call.licence = twist.licence;
      call.result = {.error = twist.error, .offset = step.offset};
      if (step.IsCall() && twist.error == 0) {
        call.result.error =
            step.name.empty() ? UseFile(call, twist.lost) : UseName(call, twist.lost);
      }
      history.calls.push_back(call);
    }
    return history;
  }

 private:
  using File = std::shared_ptr<std::string>;

  static void Look(std::string_view file, uint64_t length, Result& result) {
    const std::string_view bytes = file.substr(std::min(result.offset, file.size()), length);
    result.count = bytes.size();
    Describe(bytes, result.offset, kMostSteps, result.bytes);
  }

  static uint64_t Put(std::string& file, uint64_t offset, const std::string& bytes) {
    if (!bytes.empty()) {
      file.resize(std::max(file.size(), offset + bytes.size()));
      file.replace(offset, bytes.size(), bytes);
    }
    return bytes.size();
  }

  int UseName(Call& call, bool lost) {
    const Step& step = call.step;
    File& file = names_[step.name];
    if (step.op == Op::kOpen && file && (step.flags & O_EXCL) != 0) {
      return EEXIST;
    }
    if (step.op == Op::kOpen && !file && (step.flags & O_CREAT) != 0) {
      file = all_.emplace_back(std::make_shared<std::string>());
    }
    if (!file) {
      return ENOENT;
    }
    if (step.op == Op::kOpen) {
      file->resize((step.flags & O_TRUNC) != 0 && !lost ? 0 : file->size());
      open_[{step.client, step.process, step.fd}] = file;
      call.result.file = reinterpret_cast<uintptr_t>(file.get());
    } else if (step.op == Op::kCheck) {
      Look(*file, kLargestFile, call.result);
    } else if (step.op != Op::kStat && !lost) {
      const File moved = std::exchange(file, nullptr);
      names_[step.to_name] = moved;
    }
    return 0;
  }

  int UseFile(Call& call, bool lost) {
    const Step& step = call.step;
    Result& result = call.result;
    if (step.fd < 0) {
      return 0;
    }
    const File held = open_[{step.client, step.process, step.fd}];
    const File target =
        step.op == Op::kCopy ? open_[{step.client, step.process, step.to_fd}] : held;
    if (!held || !target) {
      return EBADF;
    }
    std::string copy = lost ? *target : "";
    std::string& file = lost ? copy : *target;
    const uint64_t within =
        std::min(step.length, held->size() - std::min(held->size(), step.offset));
    if (step.op == Op::kWrite || step.op == Op::kAppend || step.op == Op::kMapWrite) {
      result.offset = step.op == Op::kAppend ? file.size() : step.offset;
      result.count =
          Put(file, result.offset,
              std::string(Pattern(call.seed, step.op == Op::kMapWrite ? within : step.length)));
    } else if (step.op == Op::kRead || step.op == Op::kMapRead) {
      Look(file, step.length, result);
    } else if (step.op == Op::kSize) {
      result.offset = file.size();
    } else if (step.op == Op::kTruncate || step.op == Op::kAllocate) {
      file.resize(step.op == Op::kTruncate ? step.offset
                                           : std::max(file.size(), step.offset + step.length));
    } else if (step.op == Op::kPunch) {
      Put(file, step.offset, std::string(within, 0));
    } else if (step.op == Op::kCopy) {
      result.count =
          Put(file, step.to_offset, within == 0 ? "" : held->substr(step.offset, within));
    } else if (step.op == Op::kClose) {
      open_.erase({step.client, step.process, step.fd});
    }
    return 0;
  }

  std::vector<File> all_;
  std::map<std::string, File> names_;
  std::map<std::array<int, 3>, File> open_;
};

}  // namespace fraglab::program
