#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "device/element_type.hpp"

namespace rocmcheck::device {

// Outputs are filled with this byte first. In every type it makes a number that no row can reach.
inline constexpr unsigned char poison = 0x7b;
// Each output ends in this many bytes that no kernel may touch.
inline constexpr size_t guard_size = 4096;

struct Expectation {
  ElementType type;
  std::vector<uint64_t> rows;  // As bits.
  uint64_t tolerance = 0;      // In units in the last place.
};

// The values as they lie in device memory.
std::string pack(const ElementType& type, const std::vector<int64_t>& units);

// What is wrong with an output and its guard, or nothing.
std::optional<std::string> find_difference(std::string_view output, const Expectation& expected);

// Sends a `check` record, with a `difference` field if there is one.
void report_check(std::string_view name, std::string_view output, const Expectation& expected);

}  // namespace rocmcheck::device
