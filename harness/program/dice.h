// Random choices that are the same with every standard library, which its distributions are not.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <iterator>
#include <random>

namespace fraglab::program {

class Dice {
 public:
  explicit Dice(uint64_t seed) : engine_(seed) {}

  uint64_t Below(uint64_t count) { return engine_() % count; }
  uint64_t Between(uint64_t low, uint64_t high) { return low + Below(high - low + 1); }
  bool Percent(uint64_t chance) { return Below(100) < chance; }

  template <typename T>
  T OneOf(std::initializer_list<T> choices) {
    return From(choices);
  }
  auto From(const auto& choices) {
    return *std::next(std::begin(choices), static_cast<std::ptrdiff_t>(Below(std::size(choices))));
  }

 private:
  std::mt19937_64 engine_;
};

}  // namespace fraglab::program
