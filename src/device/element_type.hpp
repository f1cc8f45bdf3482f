#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

namespace rocmcheck::device {

// A type that the kernels compute in. The CPU reference works in whole "units": eighths for the
// floating types and ones for int64. So it shares no floating-point arithmetic with the kernels.
struct ElementType {
  enum class Format : uint8_t { f16, f32, f64, int64 };

  Format format;
  std::string_view name;
  size_t size;
  // Every whole number of units up to this one is exact, so such sums are the same in any order.
  int64_t exact_units;
};

inline constexpr ElementType f16{ElementType::Format::f16, "f16", 2, int64_t{1} << 11};
inline constexpr ElementType f32{ElementType::Format::f32, "f32", 4, int64_t{1} << 24};
inline constexpr ElementType f64{ElementType::Format::f64, "f64", 8, int64_t{1} << 53};
inline constexpr ElementType int64{ElementType::Format::int64, "int64", 8, int64_t{1} << 62};
inline constexpr std::array element_types{f16, f32, f64, int64};

// The bits of units / divisor: rounded to nearest for the floating types, and down for int64.
uint64_t encode(const ElementType& type, int64_t units, int64_t divisor = 1);

// The number that these bits hold, for a message.
std::string describe(const ElementType& type, uint64_t bits);

}  // namespace rocmcheck::device
