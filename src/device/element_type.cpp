#include "device/element_type.hpp"

#include <bit>
#include <cmath>
#include <cstdio>
#include <limits>

namespace rocmcheck::device {
namespace {

constexpr double units_in_one = 8;

constexpr int half_fraction_bits = 10;
constexpr int half_lowest_exponent = -14;
constexpr uint64_t half_sign = 0x8000;
constexpr uint64_t half_infinity = 0x7c00;
constexpr uint64_t half_leading_one = 0x400;

uint64_t encode_half(double value) {
  const uint64_t sign = value < 0 ? half_sign : 0;
  const double magnitude = std::fabs(value);
  const bool is_normal = magnitude >= std::ldexp(1, half_lowest_exponent);
  const int exponent = is_normal ? std::ilogb(magnitude) : half_lowest_exponent;
  const double significand = std::nearbyint(std::ldexp(magnitude, half_fraction_bits - exponent));
  // The leading one, and a carry out of the rounding, add themselves to the exponent field.
  const uint64_t field = static_cast<uint64_t>(exponent - half_lowest_exponent) * half_leading_one;
  return sign | (field + static_cast<uint64_t>(significand));
}

double decode_half(uint64_t bits) {
  const double sign = (bits & half_sign) != 0 ? -1 : 1;
  const uint64_t fraction = bits % half_leading_one;
  if ((bits & half_infinity) == half_infinity) {
    return fraction == 0 ? sign * HUGE_VAL : std::numeric_limits<double>::quiet_NaN();
  }
  const auto field = static_cast<int>((bits & half_infinity) / half_leading_one);
  const uint64_t significand = field == 0 ? fraction : fraction + half_leading_one;
  const int exponent = half_lowest_exponent + (field == 0 ? 0 : field - 1);
  return sign * std::ldexp(static_cast<double>(significand), exponent - half_fraction_bits);
}

int64_t divide_rounding_down(int64_t dividend, int64_t divisor) {
  return dividend >= 0 ? dividend / divisor : -((divisor - 1 - dividend) / divisor);
}

std::string print(double value) {
  std::array<char, 32> text{};
  (void)std::snprintf(text.data(), text.size(), "%.17g", value);
  return text.data();
}

}  // namespace

uint64_t encode(const ElementType& type, int64_t units, int64_t divisor) {
  const double value = static_cast<double>(units) / units_in_one / static_cast<double>(divisor);
  switch (type.format) {
    case ElementType::Format::f16:
      return encode_half(value);
    case ElementType::Format::f32:
      return std::bit_cast<uint32_t>(static_cast<float>(value));
    case ElementType::Format::f64:
      return std::bit_cast<uint64_t>(value);
    case ElementType::Format::int64:
      break;
  }
  return static_cast<uint64_t>(divide_rounding_down(units, divisor));
}

std::string describe(const ElementType& type, uint64_t bits) {
  switch (type.format) {
    case ElementType::Format::f16:
      return print(decode_half(bits));
    case ElementType::Format::f32:
      return print(std::bit_cast<float>(static_cast<uint32_t>(bits)));
    case ElementType::Format::f64:
      return print(std::bit_cast<double>(bits));
    case ElementType::Format::int64:
      break;
  }
  return std::to_string(static_cast<int64_t>(bits));
}

}  // namespace rocmcheck::device
