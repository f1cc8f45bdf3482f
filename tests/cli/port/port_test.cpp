#include "cli/port/ported.hpp"
#include "formats/json.hpp"
#include "host/host.hpp"
#include "knowledge/repairs.hpp"

namespace rocmcheck::test {
namespace {

constexpr auto cuda_only_kernel = R"(#include <cuda_runtime.h>
#include "device_launch_parameters.h"
#include <cuda_fp16.h>
#include "vectors.cuh"

__global__ void fill(float3* out, const __half* scale) {
  if (out == nullptr) __trap();
  out[0] = (out[1] + out[2]) * float(*scale);
}
void launch(float3* out) { fill << <1, 64 >> > (out, nullptr); })";

constexpr auto vector_operators = R"(#pragma once
#include <cuda_runtime.h>
inline __device__ float3 operator+(float3 a, float3 b) {
  return make_float3(a.x + b.x, a.y + b.y, a.z + b.z);
}
)";

std::string state_of(const PortHost& host) {
  return must_run({"find", host.work.path("demo"), "-printf", "%p %s %T@\n"}).output;
}

// The tokens that a compiler gets where USE_ROCM is not defined, with CUDA's headers as empty files.
std::string code_for_cuda(const PortHost& host) {
  for (const auto* header : {"cuda_runtime.h", "device_launch_parameters.h", "cuda_fp16.h"}) {
    host.work.write(std::string("cuda/") + header, fmt::format("included({})\n", header));
  }
  auto code = must_run({"g++", "-E", "-P", "-Icuda", "-x", "c++", "demo/k.cu"}, host.options).output;
  std::erase_if(code, [](char c) { return c == ' ' || c == '\n' || c == '\r'; });
  return code;
}

TEST_CASE("port's patch applies, compiles, leaves CUDA's code as it was, and is needed only once", "[debian]") {
  const auto [start, ending, program] = GENERATE(table<std::string, std::string, Strings>({
      {"", "\n", {"git", "apply"}},
      {"\xEF\xBB\xBF", "\r\n", {"git", "apply"}},
      {"// café\n", "\n", {"patch", "-p1"}},
  }));
  PortHost host({{"k.cu", start + replace_all(cuda_only_kernel, "\n", ending)},
                 {"vectors.cuh", replace_all(vector_operators, "\n", ending)}});
  host.options.variables.emplace_back("TMPDIR", host.work.folder("scratch"));
  const auto before = std::pair(state_of(host), code_for_cuda(host));
  const auto ported = host.port();
  INFO(ported.errors);
  CHECK(ported.status == 0);
  CHECK(state_of(host) == before.first);
  CHECK(Host::live().list(host.work.path("scratch")).value().empty());

  host.apply(ported, program);
  CHECK(code_for_cuda(host) == before.second);
  const auto patched = host.text_of("k.cu");
  CHECK(patched.starts_with(ending == "\n" ? start : "#ifdef"));
  CHECK(std::ranges::count(patched, '\r') == (ending == "\n" ? 0 : std::ranges::count(patched, '\n')));
  CHECK(outlook_of(host.preflight({"--compile", "./demo"}), "demo") == "ready");
  const auto again = host.port();
  CHECK(again.status == 0);
  CHECK(again.output.empty());
}

TEST_CASE("a ported build script gives CUDA's torch the same options, and ROCm's only those it takes", "[debian]") {
  const PortHost host(
      {{"k.cu", sound_kernel},
       {"setup.py",
        setup_script("['k.cu'], extra_compile_args={'nvcc': flags}",
                     "from torch.utils.cpp_extension import CUDA_HOME\n"
                     "if CUDA_HOME is None or not torch.cuda.is_available():\n    raise SystemExit('no CUDA')\n"
                     "flags = ['-O2', '-gencode', 'arch=compute_80,code=sm_80', '--expt-relaxed-constexpr']\n")}});
  const auto ported = host.port();
  CHECK(ported.status == 0);
  host.apply(ported);
  const auto script = host.text_of("setup.py");
  const auto flags = script.substr(script.find("flags ="), script.find("setup(name") - script.find("flags ="));
  const auto flags_with = [&](std::string_view hip) {
    const auto code = fmt::format("class torch:\n class version: hip = {}\n{}print(*flags)", hip, flags);
    return must_run({host.venv.python(), "-c", code}).output;
  };
  CHECK(flags_with("None") == "-O2 -gencode arch=compute_80,code=sm_80 --expt-relaxed-constexpr\n");
  CHECK(flags_with("'6.4'") == "-O2\n");
  CHECK(outlook_of(host.preflight({"--compile", "./demo"}), "demo") == "ready");
}

TEST_CASE("two sources that hipify names alike are told apart by a rename", "[debian]") {
  const PortHost host({{"op.cpp", "#include <cuda_runtime_api.h>\n"},
                       {"op_cuda.cu", sound_kernel},
                       {"setup.py", setup_script("['op.cpp', 'op_cuda.cu']")}});
  const auto ported = host.port();
  CHECK(ported.status == 0);
  host.apply(ported, GENERATE(Strings{"git", "apply"}, Strings{"patch", "-p1"}));
  CHECK(host.text_of("op_cuda_kernel.cu") == sound_kernel);
  CHECK(contains(host.text_of("setup.py"), "'op_cuda_kernel.cu'"));
}

TEST_CASE("what cannot be repaired is listed, and the patch so far is still given", "[debian]") {
  const PortHost host({{"k.cu", std::string("#include \"device_launch_parameters.h\"\n") + sound_kernel +
                                    "__global__ void wait() { asm volatile(\"cp.async.wait_all;\"); }\n"}});
  const auto ported = host.port({"-o", "rocm.patch"});
  CHECK(ported.status == 1);
  CHECK(ported.output.empty());
  CHECK(contains(ported.errors, "cuda-only-code"));
  CHECK(contains(ported.errors, "cp.async.wait_all"));
  const auto saved = host.port({"--json"}).output;
  CHECK(parse_json(saved).value()["patch"].string == read_file(host.work.path("rocm.patch")));
  CHECK(contains(saved, "#ifndef USE_ROCM"));
}

TEST_CASE("a source that is not UTF-8 keeps its bytes, and is named as work that remains", "[debian]") {
  const PortHost host({{"k.cu", std::string("// caf\xE9\n#include <device_launch_parameters.h>\n") + sound_kernel}});
  const auto ported = host.port();
  CHECK(ported.status == 1);
  CHECK(contains(ported.errors, "only UTF-8"));
  host.apply(ported);
  CHECK(host.text_of("k.cu").starts_with("// caf\xE9\n#ifndef USE_ROCM\n"));
}

TEST_CASE("a repair of the line that has the error leaves the line before it") {
  const SourceRepair repair{.scope = RepairScope::line, .find = "^#include <old.*\\n"};
  const std::string source = "#include <old/kept.h>\n#include <old/gone.h>\n";
  EditedText text(source);
  text.replace(repair.edits_to(source, 2));
  CHECK(text.text() == "#include <old/kept.h>\n");
}

TEST_CASE("a project's own headers behind -I are shown to hipify", "[debian]") {
  const PortHost host(
      {{"k.cu", "#include \"helpers.h\"\n"},
       {"include/helpers.h", "#ifndef __CUDACC__\n#error this needs CUDA\n#endif\n"},
       {"setup.py", setup_script("['k.cu'], extra_compile_args={'nvcc': ['-I' + os.path.abspath('include')]}")}});
  const auto ported = host.port();
  INFO(ported.output << ported.errors);
  CHECK(ported.status == 0);
  host.apply(ported);
  CHECK(outlook_of(host.preflight({"--compile", "./demo"}), "demo") == "ready");
  CHECK(host.port().output.empty());
}

TEST_CASE("what an earlier round converted does not hide a header that the build would miss", "[debian]") {
  const PortHost host(
      {{"cuda/k.cu", "#include <cuda_runtime.h>\n#include \"deps/glm/glm/glm.hpp\"\nint n = GLM;\n"},
       {"cuda/deps/glm/glm/glm.hpp", "#ifdef __CUDACC__\n#error GLM requires CUDA 7.0\n#endif\n#define GLM 1\n"},
       {"setup.py", setup_script("['cuda/k.cu'], include_dirs=['cuda/deps/glm']")}});
  const auto ported = host.port();
  INFO(ported.output << ported.errors);
  CHECK(ported.status == 0);
  CHECK(contains(ported.output, "+#include  <glm/glm.hpp>"));
}

TEST_CASE("port says why it cannot start", "[debian]") {
  const PortHost host({{"k.cu", sound_kernel}});
  expect_refusal({"port", "--arch", "gfx90a", host.work.folder("empty")}, "has no extension", host.options);
  expect_refusal({"port", "--arch", "gfx90a", "demo/k.cu"}, "is not a folder", host.options);
  expect_refusal({"port", "demo"}, "give --arch", host.options);
  expect_refusal({"port", "--arch", "gfx90a", "--python", real_input("torch-2.8"), "demo"}, "no ROCm torch",
                 host.options);
  expect_refusal({"port"}, "name one folder", host.options);
}

TEST_CASE("a library behind -I is not given to hipify, since torch does not give it either", "[debian]") {
  const PortHost host(
      {{"k.cu", "#include <lib/lib.h>\n"},
       {"third_party/lib/lib.h", "#ifdef __CUDACC__\n#error this takes it for nvcc\n#endif\n"},
       {"setup.py", setup_script("['k.cu'], extra_compile_args=['-I' + os.path.abspath('third_party')]")}});
  CHECK(outlook_of(host.preflight({"--compile", "./demo"}), "demo") == "ready");
}

}  // namespace
}  // namespace rocmcheck::test
