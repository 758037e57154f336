// Nearly all lines of a log are of no interest, and one pass over each must show that.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <unordered_map>

namespace fraglab::doctor {

// It looks for the last eight letters of each phrase first, and sees neither case nor spaces.
class Sieve {
 public:
  static constexpr size_t kLetters = 8;

  // `phrase` has no spaces, and kLetters or more. `reader` is a bit.
  void Add(std::string_view phrase, unsigned reader) {
    uint64_t window = 0;
    for (const unsigned char c : phrase.substr(phrase.size() - kLetters)) {
      window = window << 8 | c | ' ';
    }
    slots_[Slot(window)] = true;
    phrases_.emplace(window, std::pair(std::string(phrase), reader));
  }

  // The readers whose phrases are in the text.
  unsigned Readers(std::string_view text) const {
    unsigned readers = 0;
    uint64_t window = 0;
    for (size_t at = 0; at < text.size(); ++at) {
      const unsigned char c = text[at];
      window = c == ' ' ? window : window << 8 | c | ' ';
      if (slots_[Slot(window)]) [[unlikely]] {
        readers |= Confirmed(window, text.substr(0, at + 1));
      }
    }
    return readers;
  }

 private:
  static size_t Slot(uint64_t window) { return window * 0x9e3779b97f4a7c15 >> 46; }

  // Of the phrases that `text` ends with.
  [[gnu::noinline]] unsigned Confirmed(uint64_t window, std::string_view text) const {
    unsigned readers = 0;
    for (auto [at, end] = phrases_.equal_range(window); at != end; ++at) {
      const auto& [phrase, reader] = at->second;
      auto own = phrase.rbegin();
      for (auto c = text.rbegin(); c != text.rend() && own != phrase.rend(); ++c) {
        if (*c != ' ' && (*c | ' ') != (*own | ' ')) {
          break;
        }
        own += *c == ' ' ? 0 : 1;
      }
      readers |= own == phrase.rend() ? reader : 0;
    }
    return readers;
  }

  std::array<bool, 1 << 18> slots_ = {};
  std::unordered_multimap<uint64_t, std::pair<std::string, unsigned>> phrases_;
};

}  // namespace fraglab::doctor
