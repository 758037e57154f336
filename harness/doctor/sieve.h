// Nearly all lines of a log are of no interest, and one pass over each must show that.
#pragma once

#include <bitset>
#include <cstdint>
#include <string_view>
#include <unordered_map>

namespace fraglab::doctor {

// It looks for eight letters of each phrase, and sees neither case nor spaces.
class Sieve {
 public:
  static constexpr size_t kLetters = 8;

  // `phrase` has no spaces, and kLetters or more. `reader` is a bit.
  void Add(std::string_view phrase, unsigned reader) {
    uint64_t window = 0;
    for (const unsigned char c : phrase.substr((phrase.size() - kLetters) / 2, kLetters)) {
      window = window << 8 | c | ' ';
    }
    slots_.set(Slot(window));
    readers_[window] |= reader;
  }

  // The readers whose phrases may be in the text.
  unsigned Readers(std::string_view text) const {
    unsigned readers = 0;
    uint64_t window = 0;
    for (const unsigned char c : text) {
      window = c == ' ' ? window : window << 8 | c | ' ';
      if (slots_[Slot(window)]) [[unlikely]] {
        const auto found = readers_.find(window);
        readers |= found == readers_.end() ? 0 : found->second;
      }
    }
    return readers;
  }

 private:
  static size_t Slot(uint64_t window) { return window * 0x9e3779b97f4a7c15 >> 46; }

  std::bitset<1 << 18> slots_;
  std::unordered_map<uint64_t, unsigned> readers_;
};

}  // namespace fraglab::doctor
