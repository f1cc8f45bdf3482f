#include <catch2/catch.hpp>

#include <bit>
#include <cstdlib>

#include "device/comparison.hpp"
#include "device/problem.hpp"

namespace rocmcheck::device {
namespace {

TEST_CASE("the CPU reference gives the scatter_max example of torch_scatter's README") {
  const auto rows = reference_for({.rows = 6, .index = {4, 5, 4, 2, 3}, .units = {2, 0, 1, 4, 3}});
  std::vector<int64_t> maxima;
  std::vector<int64_t> args;
  for (const auto& row : rows) {
    maxima.push_back(row.max);
    args.push_back(row.arg_max);
  }
  CHECK(maxima == std::vector<int64_t>{0, 0, 4, 3, 2, 0});
  CHECK(args == std::vector<int64_t>{5, 5, 3, 4, 0, 1});
}

TEST_CASE("an integer mean rounds down") {
  CHECK(describe(int64, encode(int64, 7, 2)) == "3");
  CHECK(describe(int64, encode(int64, -7, 2)) == "-4");
  CHECK(describe(int64, encode(int64, -8, 2)) == "-4");
}

TEST_CASE("the reference rounds to f16 as the compiler does") {
  Random random(16);
  for (int i = 0; i < 20'000; ++i) {
    const auto units = static_cast<int64_t>(random.below(4097)) - 2048;
    const auto divisor = 1 + static_cast<int64_t>(random.below(5000));
    const auto expected = static_cast<_Float16>(static_cast<double>(units) / 8 / static_cast<double>(divisor));
    const auto bits = encode(f16, units, divisor);
    REQUIRE(bits == std::bit_cast<uint16_t>(expected));
    REQUIRE(std::stod(describe(f16, bits)) == static_cast<double>(expected));
  }
}

TEST_CASE("the test data is crowded, has empty rows and ties, and sums exactly in any order") {
  const auto type = GENERATE(f16, f32, f64, int64);
  const auto seed = GENERATE(1U, 2U);
  const auto problem = make_problem(type, {.elements = 100'003, .rows = 521}, seed);
  const auto rows = reference_for(problem);

  std::vector<int64_t> magnitudes(problem.rows);
  size_t extremes = 0;
  for (size_t i = 0; i < problem.units.size(); ++i) {
    const auto row = static_cast<size_t>(problem.index[i]);
    magnitudes[row] += std::abs(problem.units[i]);
    extremes += problem.units[i] == rows[row].max ? 1U : 0U;
  }
  CHECK(std::ranges::count(problem.units, 0) == 0);
  CHECK(std::ranges::max(magnitudes) <= type.exact_units);
  CHECK(extremes > problem.rows);
  CHECK(std::ranges::any_of(rows, [](const RowReference& row) { return row.count > 1000; }));
  CHECK(std::ranges::any_of(rows, [](const RowReference& row) { return row.count == 0; }));
  CHECK(std::ranges::any_of(rows, [](const RowReference& row) { return row.max < 0; }));
  CHECK(std::ranges::any_of(rows, [](const RowReference& row) { return row.min > 0; }));
}

TEST_CASE("one wrong bit anywhere in an output or its guard is a difference") {
  const Expectation expected{.type = f32, .rows = {encode(f32, 12), encode(f32, -3)}};
  const auto right = pack(f32, {12, -3}) + std::string(4, static_cast<char>(poison));
  CHECK_FALSE(find_difference(right, expected).has_value());
  for (size_t bit = 0; bit < 8 * right.size(); ++bit) {
    auto wrong = right;
    wrong[bit / 8] = static_cast<char>(static_cast<unsigned char>(wrong[bit / 8]) ^ (1U << (bit % 8)));
    CHECK(find_difference(wrong, expected).has_value());
  }
}

}  // namespace
}  // namespace rocmcheck::device
