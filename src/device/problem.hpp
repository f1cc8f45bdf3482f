#pragma once

#include <cstdint>
#include <vector>

#include "device/element_type.hpp"

namespace rocmcheck::device {

// SplitMix64: the same numbers with every standard library.
class Random {
 public:
  explicit Random(uint64_t seed) : state_(seed) {}

  // From 0 to bound - 1.
  uint64_t below(uint64_t bound) {
    state_ += 0x9e3779b97f4a7c15;
    uint64_t mixed = (state_ ^ (state_ >> 30U)) * 0xbf58476d1ce4e5b9;
    mixed = (mixed ^ (mixed >> 27U)) * 0x94d049bb133111eb;
    return (mixed ^ (mixed >> 31U)) % bound;
  }

 private:
  uint64_t state_;
};

struct Shape {
  size_t elements;
  size_t rows;  // At least 2.
};

// Element i holds units[i] and goes to row index[i].
struct Problem {
  size_t rows = 0;
  std::vector<int64_t> index;
  std::vector<int64_t> units;
};

// Seeded data with crowded rows, empty rows, rows of one sign and tied extremes. No value is zero,
// so every lost update shows, and each row's sum is exact in `type` whatever the order.
Problem make_problem(const ElementType& type, Shape shape, uint64_t seed);

// What torch_scatter defines for one row. An empty one has zeros, and args one past the last element.
struct RowReference {
  int64_t count = 0;
  int64_t sum = 0;
  int64_t min = 0;
  int64_t max = 0;
  int64_t arg_min = 0;
  int64_t arg_max = 0;
};

std::vector<RowReference> reference_for(const Problem& problem);

// The same values grouped by row, with rows + 1 offsets as the index.
Problem as_segments(const Problem& problem);

}  // namespace rocmcheck::device
