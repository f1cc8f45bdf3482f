// The reference kernels of `rocmcheck selftest`: scatter sum, mean, min and max as torch_scatter
// defines them, and a segment sum over wavefront shuffles.
//
// hipcc and hiprtc both compile this file, so it uses no standard header. Every kernel takes the
// same six arguments. `extra` has one entry a row: the count for mean, the arg index for min and max.
#ifndef __HIPCC_RTC__
#include <hip/hip_runtime.h>
// hip_fp16.h needs the runtime header first.
#include <hip/hip_fp16.h>
#endif

using Index = long long;
using Word32 = unsigned int;
using Word64 = unsigned long long;

enum class Reduce : unsigned char { sum, min, max };

// Wide: the type of arithmetic. Bits: an integer of the same size. Word: what atomicCAS works on.
template <typename T>
struct Traits;

template <>
struct Traits<__half> {
  using Wide = float;
  using Bits = unsigned short;
  using Word = Word32;
  static constexpr Wide highest = 65504.0F;
};

template <>
struct Traits<float> {
  using Wide = float;
  using Bits = Word32;
  using Word = Word32;
  static constexpr Wide highest = 3.402823466e+38F;
};

template <>
struct Traits<double> {
  using Wide = double;
  using Bits = Word64;
  using Word = Word64;
  static constexpr Wide highest = 1.7976931348623157e+308;
};

template <>
struct Traits<Index> {
  using Wide = Index;
  using Bits = Word64;
  using Word = Word64;
  static constexpr Wide highest = 9223372036854775807LL;
};

template <typename T>
using Wide = typename Traits<T>::Wide;

template <typename T>
__device__ Wide<T> widen(T value) {
  return value;
}
template <>
__device__ inline float widen<__half>(__half value) {
  return __half2float(value);
}

template <typename T>
__device__ T narrow(Wide<T> value) {
  return value;
}
template <>
__device__ inline __half narrow<__half>(float value) {
  return __float2half(value);
}

template <typename To, typename From>
__device__ To with_bits_of(From from) {
  To to;
  __builtin_memcpy(static_cast<void*>(&to), &from, sizeof(To));
  return to;
}

__device__ inline Index thread_number() {
  return Index(blockIdx.x) * blockDim.x + threadIdx.x;
}
__device__ inline Index thread_count() {
  return Index(gridDim.x) * blockDim.x;
}

template <Reduce reduce, typename W>
__device__ W combine(W left, W right) {
  if (reduce == Reduce::sum) {
    return left + right;
  }
  const bool keep_left = reduce == Reduce::min ? left < right : left > right;
  return keep_left ? left : right;
}

// A half shares its word with a neighbouring row, whose bits must survive.
template <Reduce reduce, typename T>
__device__ void compare_and_swap(T* address, T value) {
  using Bits = typename Traits<T>::Bits;
  using Word = typename Traits<T>::Word;
  const Word64 offset = reinterpret_cast<Word64>(address) % sizeof(Word);
  Word* const word = reinterpret_cast<Word*>(reinterpret_cast<char*>(address) - offset);
  const Word64 shift = 8 * offset;
  const Word mask = Word(Bits(~Bits(0))) << shift;

  Word seen = *word;
  Word expected = 0;
  do {
    expected = seen;
    const T current = with_bits_of<T>(Bits(expected >> shift));
    const T next = narrow<T>(combine<reduce>(widen(current), widen(value)));
    const Word replaced = (expected & ~mask) | (Word(with_bits_of<Bits>(next)) << shift);
    seen = atomicCAS(word, expected, replaced);
  } while (seen != expected);
}

template <typename T>
__device__ void atomic_add(T* address, T value) {
  atomicAdd(address, value);
}

template <>
__device__ inline void atomic_add<Index>(Index* address, Index value) {
  atomicAdd(reinterpret_cast<Word64*>(address), Word64(value));
}

template <>
__device__ inline void atomic_add<__half>(__half* address, __half value) {
  compare_and_swap<Reduce::sum>(address, value);
}

template <typename T>
struct Arguments {
  const T* source;
  const Index* index;
  T* out;
  Index* extra;
  Index elements;
  Index rows;
};

template <Reduce reduce, typename T>
__device__ void start(Arguments<T> a) {
  const Wide<T> extreme = reduce == Reduce::min ? Traits<T>::highest : -Traits<T>::highest;
  for (Index row = thread_number(); row < a.rows; row += thread_count()) {
    a.out[row] = narrow<T>(reduce == Reduce::sum ? Wide<T>(0) : extreme);
    a.extra[row] = reduce == Reduce::sum ? 0 : a.elements;
  }
}

template <typename T>
__device__ void scatter_sum(Arguments<T> a) {
  for (Index i = thread_number(); i < a.elements; i += thread_count()) {
    atomic_add(a.out + a.index[i], a.source[i]);
  }
}

template <Reduce reduce, typename T>
__device__ void scatter_extreme(Arguments<T> a) {
  for (Index i = thread_number(); i < a.elements; i += thread_count()) {
    compare_and_swap<reduce>(a.out + a.index[i], a.source[i]);
  }
}

template <typename T>
__device__ void count(Arguments<T> a) {
  for (Index i = thread_number(); i < a.elements; i += thread_count()) {
    atomic_add(a.extra + a.index[i], Index(1));
  }
}

template <typename W>
__device__ W mean(W sum, Index count) {
  return sum / W(count);
}

// torch_scatter rounds an integer mean down, where C++ rounds towards zero.
template <>
__device__ inline Index mean<Index>(Index sum, Index count) {
  return sum / count - (sum % count < 0 ? 1 : 0);
}

template <typename T>
__device__ void divide(Arguments<T> a) {
  for (Index row = thread_number(); row < a.rows; row += thread_count()) {
    a.out[row] = narrow<T>(mean(widen(a.out[row]), a.extra[row] > 0 ? a.extra[row] : 1));
  }
}

// Of equal extremes the first wins, as in torch_scatter on the CPU.
template <typename T>
__device__ void find_arg(Arguments<T> a) {
  for (Index i = thread_number(); i < a.elements; i += thread_count()) {
    if (widen(a.source[i]) == widen(a.out[a.index[i]])) {
      atomicMin(reinterpret_cast<Word64*>(a.extra + a.index[i]), Word64(i));
    }
  }
}

template <typename T>
__device__ void zero_empty(Arguments<T> a) {
  for (Index row = thread_number(); row < a.rows; row += thread_count()) {
    if (a.extra[row] == a.elements) {
      a.out[row] = narrow<T>(0);
    }
  }
}

// One wavefront a row. Here `index` holds rows + 1 offsets into `source`.
template <typename T>
__device__ void segment_sum(Arguments<T> a) {
  const int width = warpSize;
  const Index lane = thread_number() % width;
  for (Index row = thread_number() / width; row < a.rows; row += thread_count() / width) {
    Wide<T> sum = 0;
    for (Index i = a.index[row] + lane; i < a.index[row + 1]; i += width) {
      sum += widen(a.source[i]);
    }
    for (Word32 distance = Word32(width) / 2; distance > 0; distance /= 2) {
      sum += __shfl_down(sum, distance);
    }
    if (lane == 0) {
      a.out[row] = narrow<T>(sum);
      a.extra[row] = width;
    }
  }
}

#define KERNEL(name, T, ...)                                                                                 \
  extern "C" __global__ void name(const T* source, const Index* index, T* out, Index* extra, Index elements, \
                                  Index rows) {                                                              \
    __VA_ARGS__(Arguments<T>{source, index, out, extra, elements, rows});                                    \
  }

#define KERNELS(suffix, T)                                      \
  KERNEL(start_sum_##suffix, T, start<Reduce::sum>)             \
  KERNEL(start_min_##suffix, T, start<Reduce::min>)             \
  KERNEL(start_max_##suffix, T, start<Reduce::max>)             \
  KERNEL(scatter_sum_##suffix, T, scatter_sum)                  \
  KERNEL(scatter_min_##suffix, T, scatter_extreme<Reduce::min>) \
  KERNEL(scatter_max_##suffix, T, scatter_extreme<Reduce::max>) \
  KERNEL(count_##suffix, T, count)                              \
  KERNEL(divide_##suffix, T, divide)                            \
  KERNEL(find_arg_##suffix, T, find_arg)                        \
  KERNEL(zero_empty_##suffix, T, zero_empty)                    \
  KERNEL(segment_sum_##suffix, T, segment_sum)

KERNELS(f16, __half)
KERNELS(f32, float)
KERNELS(f64, double)
KERNELS(int64, Index)
