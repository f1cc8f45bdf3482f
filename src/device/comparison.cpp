#include "device/comparison.hpp"

#include <bit>
#include <cstring>

#include "device/record.hpp"

namespace rocmcheck::device {
namespace {

static_assert(std::endian::native == std::endian::little, "values are the low bytes of a word");

bool is_poison(std::string_view bytes) {
  return bytes.find_first_not_of(static_cast<char>(poison)) == std::string_view::npos;
}

uint64_t bits_of(std::string_view bytes) {
  uint64_t bits = 0;
  std::memcpy(&bits, bytes.data(), bytes.size());
  return bits;
}

std::string describe_row(size_t row, std::string_view bytes, const Expectation& expected) {
  const std::string found = is_poison(bytes) ? " was never written" : " is " + describe(expected.type, bits_of(bytes));
  return "row " + std::to_string(row) + found + ", expected " + describe(expected.type, expected.rows[row]);
}

}  // namespace

std::string pack(const ElementType& type, const std::vector<int64_t>& units) {
  std::string bytes(units.size() * type.size, '\0');
  for (size_t i = 0; i < units.size(); ++i) {
    const uint64_t bits = encode(type, units[i]);
    std::memcpy(&bytes[i * type.size], &bits, type.size);
  }
  return bytes;
}

std::optional<std::string> find_difference(std::string_view output, const Expectation& expected) {
  const size_t size = expected.type.size;
  size_t wrong = 0;
  std::string first;
  for (size_t row = 0; row < expected.rows.size(); ++row) {
    const std::string_view bytes = output.substr(row * size, size);
    const uint64_t found = bits_of(bytes);
    const uint64_t wanted = expected.rows[row];
    const uint64_t distance = found > wanted ? found - wanted : wanted - found;
    if (distance > expected.tolerance && ++wrong == 1) {
      first = describe_row(row, bytes, expected);
    }
  }
  if (wrong > 0) {
    return std::to_string(wrong) + " of " + std::to_string(expected.rows.size()) + " rows wrong; " + first;
  }
  if (!is_poison(output.substr(expected.rows.size() * size))) {
    return "memory past the end of the output was overwritten";
  }
  return std::nullopt;
}

void report_check(std::string_view name, std::string_view output, const Expectation& expected) {
  Record record("check");
  record.add("name", name);
  if (const auto difference = find_difference(output, expected)) {
    record.add("difference", *difference);
  }
  record.send();
}

}  // namespace rocmcheck::device
