// Branches that HIP would choose wrongly, since it defines none of CUDA's macros.

#include "formats/source/cuda_branches.hpp"

#include "cli/port/ported.hpp"

namespace rocmcheck::test {
namespace {

std::string with_cuda_branches(const std::string& source) {
  EditedText text(source);
  Replacements edits;
  for (const auto& skipped : source::find_skipped_branches(source)) {
    append(edits, skipped.repair);
  }
  text.replace(edits);
  return text.text();
}

std::string kernel_of(const std::string& body) {
  return "__global__ void k(float* out) {\n" + body + "\n}\n";
}

TEST_CASE("ROCm is sent into CUDA's branch where its own is empty, aborts or is the host's") {
  const auto [source, test] = GENERATE(table<std::string, std::string>({
      {kernel_of("#if __CUDA_ARCH__ >= 530 // half\n*out = 1;\n#endif"),
       "#if __CUDA_ARCH__ >= 530 || defined(__HIP_DEVICE_COMPILE__) // half\n"},
      {kernel_of("#if defined(__CUDA_ARCH__) && (__CUDA_ARCH__ >= 800)\n*out = 1;\n#else\nreturn;\n#endif"),
       "#if (defined(__CUDA_ARCH__) && (__CUDA_ARCH__ >= 800)) || defined(__HIP_DEVICE_COMPILE__)\n"},
      {kernel_of("int i = 0;\n#if __CUDA_ARCH__ < 700\nassert(false);\n#else\nout[i] = 1;\n#endif"),
       "#if __CUDA_ARCH__ < 700 && !defined(__HIP_DEVICE_COMPILE__)\n"},
      {"__host__ __device__ void add(float* p) {\n#ifdef __CUDA_ARCH__\natomicAdd(p, 1);\n#else\n++*p;\n#endif\n}\n",
       "#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__)\n"},
      {kernel_of("if (!out) return;\n#if defined(__CUDA_ARCH__) && (__CUDA_ARCH__ > 800 || __CUDA_ARCH__ == 750)\n"
                 "*out = 1;\n#else\nif (threadIdx.x == 0) printf(\"no\");\n#endif"),
       "== 750)) || defined(__HIP_DEVICE_COMPILE__)\n"},
      {kernel_of("#if !(__CUDA_ARCH__ >= 700)\nreturn;\n#endif\n*out = 1;"),
       "700) && !defined(__HIP_DEVICE_COMPILE__)\n"},
      {kernel_of("#ifndef __CUDA_ARCH__\n++*out;\n#elif __CUDA_ARCH__ >= 600\natomicAdd(out, 1);\n#endif"),
       "!defined(__HIP_DEVICE_COMPILE__)\n++*out;\n#elif __CUDA_ARCH__ >= 600 || defined(__HIP_DEVICE_COMPILE__)\n"},
      {"#if __CUDA_ARCH__ >= 800\n#define FAST\n#endif\n" + kernel_of("#ifdef FAST\n*out = 1;\n#endif"),
       "800 || defined(__HIP_DEVICE_COMPILE__)\n#define FAST"},
      {"#ifndef __NVCC__\r\n#define BOTH\r\n#else\r\n#define BOTH __host__ __device__\r\n#endif\r\n",
       "#if !defined(__NVCC__) && !defined(USE_ROCM)\r\n"},
      {kernel_of("if (!out) return;\n#if __CUDA_ARCH__ >= 700\nadd_up<float>(out);\n#endif"),
       "700 || defined(__HIP_DEVICE_COMPILE__)\n"},
      {"__device__ int f(int x) {\n#if __CUDA_ARCH__ >= 700\nreturn g(x);\n#endif\nreturn 0;\n}\n",
       "700 || defined(__HIP_DEVICE_COMPILE__)\n"},
      {"#if CUDART_VERSION < 11000\n#error \"too old\"\n#endif\n",
       "#if CUDART_VERSION < 11000 && !defined(USE_ROCM)\n"},
  }));
  const auto edited = with_cuda_branches(source);
  INFO(edited);
  CHECK(contains(edited, test));
  CHECK(with_cuda_branches(edited) == edited);
}

TEST_CASE("a real fallback, a hint and code that knows ROCm keep their branches") {
  const std::string source = GENERATE(
      kernel_of("#if __CUDA_ARCH__ >= 350\n*out = __ldg(out + 1);\n#else\n*out = out[1];\n#endif"),
      kernel_of("#if __CUDA_ARCH__ >= 600\natomicAdd(out, 1);\n#else\nadd_by_exchange(out, 1);\n#endif"),
      kernel_of("#if __CUDA_ARCH__ >= 900\ncudaGridDependencySynchronize();\n#endif\n*out = 1;"),
      kernel_of("#if __CUDA_ARCH__ >= 800 && !defined(USE_ROCM)\n*out = 1;\n#endif"),
      kernel_of("#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 800\nassert(0);\n#else\n*out = 1;\n#endif"),
      std::string("__device__ void hint() {\n#if __CUDA_ARCH__ >= 900\nasm(\"prefetch\");\n#endif\n}\n"),
      kernel_of("#if __CUDA_ARCH__ >= 750\nasm(\"x\" : \"=f\"(*out));\nreturn;\n#endif\n*out = tanhf(*out);"),
      kernel_of("#if __CUDA_ARCH__ >= 800\nfloat* next = out + 9;\nasm(\"x\" :: \"l\"(next));\n#endif\n*out = 1;"),
      std::string("#if 0\n#if CUDA_VERSION < 11000\n#error no\n"));
  CHECK(with_cuda_branches(source) == source);
}

TEST_CASE("a kernel that would be empty on ROCm is compiled, and PTX in it is work that remains", "[debian]") {
  const auto with = [](const std::string& statement) {
    return "#include <cuda_runtime.h>\n" + kernel_of("#if __CUDA_ARCH__ >= 800\n" + statement + "\n#endif");
  };
  const auto plain = PortHost({{"k.cu", with("*out = 1;")}}).port();
  CHECK(plain.status == 0);
  CHECK(contains(plain.output, "+#if __CUDA_ARCH__ >= 800 || defined(__HIP_DEVICE_COMPILE__)"));
  const auto with_ptx = PortHost({{"k.cu", with("asm volatile(\"cp.async.wait_all;\");")}}).port();
  CHECK(with_ptx.status == 1);
  CHECK(contains(with_ptx.errors, "cuda-only-code"));
}

}  // namespace
}  // namespace rocmcheck::test
