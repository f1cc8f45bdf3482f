// Code that depends on the number of lanes. The kernels run on the CPU stand-in, and on no GPU.

#include "formats/source/lanes.hpp"

#include <bit>

#include "cli/port/ported.hpp"

namespace rocmcheck::test {
namespace {

std::string kernel_with(const std::string& body) {
  return "#ifndef KERNEL_FILE\n#include <cuda_runtime.h>\n#endif\n#define ALL 0xffffffffu\n"
         "template <class T, int N> struct Twice { static __device__ T of(T v) { return N * v; } }; "
         "__global__ void kernel(int* out) {\n  int t = threadIdx.x, v = t * t % 19;\n  " +
         body + "\n  out[t] = v;\n}\n";
}

// What the threads write with 32 lanes, and with 64.
std::pair<std::string, std::string> results_of(const PortHost& host, const std::string& macro) {
  const auto runtimes = source_path("tests/device/runtimes");
  const auto program = host.work.path("lanes");
  host.work.write("include/hip/hip_runtime.h", "");
  host.work.write("include/hip/hip_cooperative_groups.h", "");
  must_run({"g++", "-std=c++17", "-I" + host.work.path("include"), macro,
            fmt::format("-DKERNEL_FILE=\"{}\"", host.work.path("demo/k.cu")),
            source_path("tests/fixtures/lanes/run_lanes.cpp"), runtimes + "/cpu_device.cpp", "-o", program});
  return {must_run({program, "32"}).output, must_run({program, "64"}).output};
}

TEST_CASE("a repaired shuffle or vote gives CUDA's result on 32 lanes and on 64", "[debian]") {
  const std::string body = GENERATE(
      "for (int d = 16; d > 0; d /= 2) v += __shfl_down_sync(ALL, v, d);",
      "for (int d = 1; d < 32; d *= 2) { int u = __shfl_up_sync(ALL, v, d); v += t % warpSize >= d ? u : 0; }\n"
      "  v += __shfl_sync(~0u, v, 31) + __shfl_xor_sync(-1, v, 3, 8);",
      "v = __ballot_sync(0xFFFFFFFF, v > 9) / 8 + __any_sync(ALL, t == 40) + 2 * __all_sync(ALL, t < 100 && t > 2);",
      "unsigned four = 15u << (t & 28);\n  v += __shfl_sync(four, v, t & 28) + __ballot_sync(four, v > 9) / 8;",
      "\n#if 0 < __GNUC__ && defined(USE_ROCM)\n#define __shfl_up_sync(mask, x, d) __shfl_up(x, d)\n#endif\n"
      "  v = __shfl_up_sync(ALL, v, 1);",
      "v = __match_any_sync(ALL, v) / 8;",
      "v = __reduce_add_sync(ALL, v) + 100 * __reduce_max_sync(ALL, t) + 10000 * __reduce_min_sync(ALL, t - 9);",
      "v = __reduce_and_sync(ALL, t) + 200 * __reduce_or_sync(ALL, t) + 40000 * __reduce_xor_sync(ALL, v);",
      "v = __shfl_sync(ALL, Twice<int, 2>::of(v), 0);",
      "constexpr int kWarpSize = 32;\n  v = __shfl_sync(ALL, v, (t + 1) % kWarpSize);",
      "unsigned active = __activemask();\n  v += __shfl_sync(active, v, 3) + active / 8;\n  __syncwarp(ALL);");
  const PortHost host({{"k.cu", kernel_with(body)}});
  const auto [on_cuda, careless] = results_of(host, "-UUSE_ROCM");
  CHECK(careless != on_cuda);

  const auto ported = host.port();
  CHECK(ported.status == 0);
  host.apply(ported);
  CHECK(results_of(host, "-DUSE_ROCM") == std::pair(on_cuda, on_cuda));
  CHECK(results_of(host, "-UUSE_ROCM").first == on_cuda);
  CHECK(host.port().output.empty());
}

// What the threads write if each writes what `value` gives for its number.
std::string written_by_threads(const std::function<int(int)>& value) {
  std::string written;
  for (int thread = 0; thread < 128; ++thread) {
    written += fmt::format("{} ", value(thread));
  }
  return written;
}

TEST_CASE("the reduce that port gives cooperative groups covers its tile on 32 lanes and on 64", "[debian]") {
  const PortHost host({{"k.cu", "#include <cooperative_groups/reduce.h>\nnamespace cg = cooperative_groups;\n" +
                                    kernel_with("auto tile = cg::tiled_partition<16>(cg::this_thread_block());\n"
                                                "  v = cg::reduce(tile, v, cg::plus<int>()) +\n"
                                                "      1000 * cg::reduce(tile, t, cg::greater<int>()) +\n"
                                                "      1000000 * cg::reduce(tile, t, cg::less<int>());")}});
  const auto ported = host.port();
  CHECK(ported.status == 0);
  host.apply(ported);
  const auto wanted = written_by_threads([](int thread) {
    const int first = thread / 16 * 16;
    int sum = 0;
    for (int other = first; other < first + 16; ++other) {
      sum += other * other % 19;
    }
    return sum + (1000 * (first + 15)) + (1000000 * first);
  });
  CHECK(results_of(host, "-DUSE_ROCM") == std::pair(wanted, wanted));
}

TEST_CASE("the scans that port gives cooperative groups cover their tile on 32 lanes and on 64", "[debian]") {
  const PortHost host(
      {{"k.cu", "#include <cooperative_groups/scan.h>\nnamespace cg = cooperative_groups;\n" +
                    kernel_with("auto tile = cg::tiled_partition<16>(cg::this_thread_block());\n"
                                "  v = cg::inclusive_scan(tile, v) + 1000 * cg::exclusive_scan(tile, v);")}});
  const auto ported = host.port();
  CHECK(ported.status == 0);
  host.apply(ported);
  const auto wanted = written_by_threads([](int thread) {
    int before = 0;
    for (int other = thread / 16 * 16; other < thread; ++other) {
      before += other * other % 19;
    }
    return (1001 * before) + (thread * thread % 19);
  });
  CHECK(results_of(host, "-DUSE_ROCM") == std::pair(wanted, wanted));
}

// This HIP has no hipCUB, so the edit is made without a compiler. STAND-IN: the CPU's WarpReduce is written here.
TEST_CASE("CUB's reduction of a warp gives CUDA's result on 32 lanes and on 64", "[debian]") {
  const auto kernel = kernel_with("cub::WarpReduce<int>::TempStorage room;\n  v = cub::WarpReduce<int>(room).Sum(v);");
  const PortHost host({{"k.cu", kernel}});
  const auto [on_cuda, careless] = results_of(host, "-UUSE_ROCM");
  CHECK(careless != on_cuda);
  EditedText text(kernel);
  text.replace(source::confine_to_32_lanes({{"k.cu", kernel}}, false).at("k.cu").replacements);
  host.work.write("demo/k.cu", text.text());
  CHECK(results_of(host, "-DUSE_ROCM") == std::pair(on_cuda, on_cuda));
  CHECK(source::find_lane_assumptions({{"k.cu", text.text()}}).empty());
}

TEST_CASE("the functions on bytes that port defines give CUDA's results", "[debian]") {
  const PortHost host({{"k.cu", kernel_with("unsigned a = t * 0x9e3779b9u, b = ~t * 0x7f4a7c15u;\n"
                                            "  v = __dp4a(int(a), int(b), 5) ^ __dp4a(a, b, 7u) ^ __vadd4(a, b) ^ "
                                            "__vsub4(a, b) * 3;")}});
  const auto ported = host.port();
  CHECK(ported.status == 0);
  host.apply(ported);
  const auto wanted = written_by_threads([](int thread) {
    using Bytes = std::array<std::uint8_t, 4>;
    const auto a = std::bit_cast<Bytes>(static_cast<unsigned>(thread) * 0x9e3779b9U);
    const auto b = std::bit_cast<Bytes>(~static_cast<unsigned>(thread) * 0x7f4a7c15U);
    int with_signs = 5;
    unsigned without = 7;
    Bytes sums{};
    Bytes differences{};
    for (std::size_t i = 0; i < a.size(); ++i) {
      with_signs += static_cast<std::int8_t>(a.at(i)) * static_cast<std::int8_t>(b.at(i));
      without += unsigned{a.at(i)} * b.at(i);
      sums.at(i) = static_cast<std::uint8_t>(a.at(i) + b.at(i));
      differences.at(i) = static_cast<std::uint8_t>(a.at(i) - b.at(i));
    }
    return static_cast<int>(static_cast<unsigned>(with_signs) ^ without ^ std::bit_cast<unsigned>(sums) ^
                            (std::bit_cast<unsigned>(differences) * 3));
  });
  CHECK(results_of(host, "-DUSE_ROCM").second == wanted);
}

TEST_CASE("an assumption of 32 lanes that cannot be repaired is reported for 64-lane targets only", "[debian]") {
  const PortHost host({{"k.cu", kernel_with("__shared__ volatile int s[128];\n  s[t] = v;\n"
                                            "  if (t < 32) { s[t] += s[t + 16]; s[t] += s[t + 8]; }")}});
  const auto wide = host.port({"--json"});
  CHECK(wide.status == 1);
  CHECK(contains(wide.output, "warp-size-assumed"));
  CHECK(contains(host.port().errors, "k.cu:9"));
  CHECK(host.port({}, "gfx1030").status == 0);
  CHECK(host.preflight({"./demo"}).problems() == Strings{"warp-size-assumed"});
}

TEST_CASE("a 32 that only shares out work gets no warning and no edit", "[debian]") {
  const PortHost host(
      {{"k.cu", kernel_with("const int row = t / 32, column = t % 32;\n  v = out[row * 32 + column];")}});
  const auto ported = host.port();
  CHECK(ported.status == 0);
  CHECK(ported.output.empty());
  CHECK(host.preflight({"./demo"}).problems().empty());
}

TEST_CASE("shuffles beside code that knows the real width are left to a person", "[debian]") {
  const std::string knowing =
      GENERATE("v += __lane_id();", "const size_t warpSize = 32;\n  v += warpSize;",
               "constexpr int all = 64;\n  v += __shfl_down(v, all / 2);",
               "\n#ifdef __HIP_PLATFORM_AMD__\n#define N 64\n#endif\n  v += __shfl_down_sync(ALL, v, N / 2);",
               "\n#define WAVE (64)\n  v += __shfl_down_sync(ALL, v, WAVE / 2);");
  const PortHost host({{"k.cu", kernel_with("v = __shfl_down_sync(ALL, v, 1);\n  " + knowing)}});
  const auto ported = host.port();
  CHECK(ported.status == 1);
  CHECK(ported.output.empty());
  CHECK(contains(ported.errors, "warp-size-assumed"));
}

TEST_CASE("torch's WARP_SHFL goes by the real width, and a project's own function of that name does not") {
  const std::string kernel = "__global__ void k(int* v) { *v = WARP_SHFL(*v, 0) + __shfl_sync(0xffffffff, *v, 1); }";
  CHECK(source::confine_to_32_lanes({{"k.cu", kernel}}, true).empty());
  CHECK(source::confine_to_32_lanes({{"k.cu", "__device__ int WARP_SHFL(int v, int) { return v; }" + kernel}}, true)
            .size() == 1);
}

TEST_CASE("an assumption of 32 lanes is seen through a cast, a store and a helper") {
  const auto [code, is_wrong] = GENERATE(table<std::string, bool>({
      {"__global__ void k(unsigned* bits) { bits[0] = __ballot_sync(__activemask(), 1); }", true},
      {"__global__ void k(long* out) { *out = (unsigned)__ballot(1); }", true},
      {"__global__ void k(int* out) { out[threadIdx.x / 32] = __any(1); }", true},
      {"__device__ int sum(int v) { return __shfl_down(v, warpSize / 2); }\n"
       "__global__ void k(int* out) { if ((threadIdx.x & 31) == 0) *out = sum(1); }",
       true},
      {"__device__ int sum(int v) { return __shfl_down(v, warpSize / 2); }\n"
       "__global__ void other(int* out) { out[threadIdx.x % 32] = 1; }",
       false},
      {"__global__ void k(int* out) { if (threadIdx.x % warpSize == 0) *out = __shfl_xor(1, 16, 32); }", true},
      {"__global__ void k(int* out) { if (threadIdx.x % warpSize == 0) *out = __shfl_xor_sync(m, 1, 32); }", false},
      {"__global__ void k(int* out) { unsigned all = cg::coalesced_threads().ballot(1); }", true},
      {"__global__ void k(int* y, int* q) { y[j] = q[j + 16] / 4; y[j + 1] = q[j + 8] / 4; }", false},
      {"__global__ void k(int* y) { for (int i = x; i < n; i += warpSize) y[i] = 1; }\nvoid f() { dim3 b(32, 4); }",
       true},
      {"#define WARP_SIZE 32\n__global__ void k(int* y) { y[threadIdx.x / warpSize] = WARP_SIZE; }", true},
      {"#define WARPS 32\n__global__ void k(int* y) { y[threadIdx.x / warpSize] = WARPS; }", false},
      {"using namespace cub;\n__global__ void k() { WarpReduce<float> sum; }", true},
      {"template <class T> struct WarpReduce {};\n__global__ void k() { WarpReduce<float> sum; }", false},
      {"__global__ void k() { __shared__ int s[64]; for (int d = 32; d; d >>= 1) s[t] += s[t + d]; }", true},
      {"__global__ void k() { __shared__ int s[64]; for (int d = 32; d; d /= 2) { s[t] += s[t + d]; wait(); } }",
       false},
      {"__global__ void k(unsigned long long* bits) { bits[0] = __ballot(1); }", false},
  }));
  CAPTURE(code);
  CHECK(source::find_lane_assumptions({{"k.cu", code}}).empty() != is_wrong);
}

}  // namespace
}  // namespace rocmcheck::test
