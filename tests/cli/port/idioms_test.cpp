// What nvcc takes, and hipify or clang does not.

#include <random>

#include "cli/port/ported.hpp"
#include "formats/source/definitions.hpp"
#include "formats/source/launches.hpp"

namespace rocmcheck::test {
namespace {

void check_is_ported(const std::string& code) {
  const PortHost host({{"k.cu", sound_kernel + code + "\n"}});
  const auto ported = host.port();
  INFO(code << "\n" << ported.output << ported.errors);
  CHECK(ported.status == 0);
  REQUIRE(!ported.output.empty());
  host.apply(ported);
  CHECK(host.port().output.empty());
  CHECK(host.preflight({"./demo"}).problems().empty());
}

TEST_CASE("a launch that hipify would spoil is kept from it", "[debian]") {
  const std::string launch =
      GENERATE("fill<<<n,  // Blocks, all of them.\n    64>>>(p);", "fill<<<{1, 2}, dim3{8, 8}>>>(p);",
               "fill<<<1 << n, 64>>>(p);", "\n#define SHAPE(n) n, 64\n  fill<<<SHAPE(n)>>>(p);",
               "\n#define ON(a, b) <<<a, b>>>\n  fill ON(n, 64)(p);",
               "auto* kernel = fill;\n  (n > 0 ? kernel : fill)<<<1, 64>>>(p);",
               "int fill_size = n;\n  fill<<<1, fill_size>>>(p);", "n > 0 ? fill<<<1, 64>>>(p) : fill<<<2, 32>>>(p);",
               "return fill<<<1, 64>>>(p);", "// It starts its line.\nfill<<<1, 64>>>(p);");
  check_is_ported("void run(float* p, int n) {\n  " + launch + "\n}");
}

TEST_CASE("a launch that hipify converts well stays as it is") {
  const std::string launch = GENERATE(
      "k<<<1, 64>>>(p);", "ns::k<T, A<2>>\n      <<<dim3(a, b), n >> 1, 0, at::cuda::getCurrentCUDAStream()>>>\n(p);",
      "k<<<static_cast<int>(s->n), 64 /* threads */>>>(p);", "// k<<<CONFIG>>>(p);", "k <<< min(a, b), t >>> (p);",
      "\nk<<<blocks, threads>>>(p);");
  CAPTURE(launch);
  CHECK(source::repair_launches("void f() {\n  " + launch + "\n}\n").empty());
}

TEST_CASE("CUDA's own functions, types and headers get a form that hipcc compiles", "[debian]") {
  check_is_ported(GENERATE(
      as<std::string>(), "__global__ void k(int* n) { n[0] = __vsubss4(n[1], n[2]) + __vmaxu2(n[1], llmin(n[2], 3)); }",
      "__global__ void k(float4* v) { __stcg(v, __ldcg(v + 1)); }",
      "#include <cuda_fp16.h>\n__global__ void k(half2* v) { *v = __hmax2(v[1], __half2half2(__double2half(.1))); }",
      "__global__ void k(float3* v) { const float3 flat = {v->x, v->y}; float2 none[2] = {0}; *v = flat; }",
      "#include <cuda/std/limits>\n__global__ void k(float* v) { *v = cuda::std::numeric_limits<float>::max(); }",
      "#define param 2\n#include <random>\n__global__ void k(float* v) { *v = param; }"));
}

TEST_CASE("host code that would compile and then go wrong gives CUDA's result", "[debian]") {
  const PortHost host({{"k.cu", std::string(sound_kernel) + R"(#include <algorithm>
#include <cstdio>
int launch() {
  std::printf("ran ");
}
int main(int count, char**) {
  const auto clamped = [&](float x) { return std::max(0.25f * count, min(x, 0.75f)); };
  launch();
  std::printf("%.2f %ld", clamped(0.5f), std::min(3000000000L * count, 1L << 32));
}
)"}});
  const auto ported = host.port();
  INFO(ported.output << ported.errors);
  CHECK(ported.status == 0);
  host.apply(ported);
  CHECK(host.port().output.empty());
  // This is what hipify does to them.
  host.work.write("k.hip",
                  replace_all(replace_all(host.text_of("k.cu"), "std::m", "::m"), "cuda_runtime", "hip/hip_runtime"));
  must_run({"hipcc", "--offload-arch=gfx90a", "-std=c++17", "-DUSE_ROCM", "k.hip", "-o", "k"}, host.options);
  CHECK(must_run({host.work.path("k")}).output == "ran 0.50 3000000000");
}

TEST_CASE("min of two ints on the host, and of anything on the GPU, needs no edit", "[debian]") {
  const PortHost host({{"k.cu", std::string(sound_kernel) + "#include <algorithm>\n"
                                                            "__global__ void k(float* x) { *x = min(*x, 0.5f); }\n"
                                                            "int blocks(int n) { return std::min(n, 4096); }\n"}});
  const auto ported = host.port();
  CHECK(ported.status == 0);
  CHECK(ported.output.empty());
}

std::string filled(const std::string& code) {
  EditedText text(code);
  text.replace(source::fill_short_vectors(code));
  return text.text();
}

TEST_CASE("a vector's short list of values is filled up with zeros, as CUDA does") {
  CHECK(filled("float3 e{1.f};") == "float3 e{1.f, 0, 0};");
  CHECK(filled("f(int4{g(a, b), 2}, 1);") == "f(int4{g(a, b), 2, 0, 0}, 1);");
  for (const auto* whole : {"float3 e{other};", "float3 e{0.f};", "float3 e = {};", "float3 e{1, 2, 3};",
                            "float3 both[2] = {a, b};", "f([]() -> float3 { return g(1), h; });"}) {
    CHECK(filled(whole) == whole);
  }
}

TEST_CASE("property: in any jumble of brackets, only the brackets of a launch change, and a list is filled once") {
  const Strings pieces{"k", "<<<", ">>>", "(", ")", "{", "}", ",", "1", ";", "\n", " ", "// c\n", "float3 ", "<", "#"};
  std::mt19937 random(18);  // NOLINT(cert-msc32-c,cert-msc51-cpp): a failure has to come back.
  for (int round = 0; round < 2000; ++round) {
    std::string code;
    for (auto count = random() % 20; count > 0; --count) {
      code += pieces[random() % pieces.size()];
    }
    CAPTURE(code);
    for (const auto& edit : source::repair_launches(code)) {
      REQUIRE(includes(Strings{"<<<", "{", "}"}, code.substr(edit.begin, edit.end - edit.begin)));
    }
    REQUIRE(filled(filled(code)) == filled(code));
  }
}

}  // namespace
}  // namespace rocmcheck::test
