// The product's own kernel source, compiled for the CPU.

#include <algorithm>
#include <cstring>

#include "cpu_device.hpp"

// HIP's names are not ours to choose.
// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,readability-identifier-naming,cppcoreguidelines-macro-usage)
#define __HIPCC_RTC__
#define __device__
#define __global__ __attribute__((visibility("default")))
#define threadIdx cpu_hip::position().thread
#define blockIdx cpu_hip::position().block
#define blockDim cpu_hip::position().block_size
#define gridDim cpu_hip::position().grid_size
#define warpSize cpu_hip::position().wavefront_size

using __half = _Float16;

namespace {

float __half2float(__half value) {
  return static_cast<float>(value);
}
__half __float2half(float value) {
  return static_cast<__half>(value);
}

template <typename T>
void atomicAdd(T* address, T value) {
  if (!cpu_hip::loses_update("lost-atomic")) {
    *address += value;
  }
}

template <typename T>
void atomicMin(T* address, T value) {
  *address = std::min(*address, value);
}

template <typename T>
T atomicCAS(T* address, T expected, T desired) {
  const T seen = *address;
  if (seen == expected && !cpu_hip::loses_update("lost-compare-and-swap")) {
    *address = desired;
  }
  return seen;
}

template <typename T>
T __shfl_down(T value, unsigned distance) {
  uint64_t bits = 0;
  std::memcpy(&bits, &value, sizeof value);
  bits = cpu_hip::shuffle_down(bits, distance);
  std::memcpy(&value, &bits, sizeof value);
  return value;
}

}  // namespace
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,readability-identifier-naming,cppcoreguidelines-macro-usage)

#include "device/scatter.hip"  // NOLINT(bugprone-suspicious-include)
