// The patch as a step of a plan, with real pip and Debian's real hipcc.

#include "cli/port/ported.hpp"
#include "formats/json.hpp"
#include "host/host.hpp"

namespace rocmcheck::test {
namespace {

constexpr auto needless_header = "#include \"device_launch_parameters.h\"\n";

constexpr auto empty_on_rocm = "__global__ void k(int* x) {\n#if __CUDA_ARCH__ >= 700\n  *x = 1;\n#endif\n}\n";
constexpr auto unordered_steps = "__device__ void f(int* s, int t) { s[t] += s[t + 16]; s[t] += s[t + 8]; }\n";

// STAND-IN: this torch's builder looks for no ROCm by itself, and has no libc10_hip to link. The names are cut in two,
// since the script stands for one that knows nothing of ROCm.
constexpr auto script_that_builds = R"(from setuptools import setup
from torch.utils.cpp_extension import BuildExtension, CUDAExtension
import os, torch.utils.cpp_extension as builder
vars(builder).update({'IS_HIP' '_EXTENSION': True, 'ROCM' '_HOME': os.environ['ROCM_PATH'], 'HIP_HOME': '/usr'})
kernels = CUDAExtension('demo', ['k.cu'])
kernels.libraries = ['amdhip64']
setup(name='demo', version='1.0', cmdclass={'build_ext': BuildExtension}, ext_modules=[kernels])
)";

Outcome fix(const PortHost& host) {
  return rocmcheck({"fix", "--yes", "--arch", "gfx90a", "--resolve-timeout", "0", "./demo"}, host.options);
}

Strings kinds_of_steps(const PortHost& host, Strings words) {
  words.insert(words.begin(), {"preflight", "--json", "--arch", "gfx90a"});
  const auto report = parse_json(rocmcheck(words, host.options).output).value();
  return collect(report["plan"].items, [](const auto& step) { return step["kind"].string; });
}

TEST_CASE("fix builds a folder from a patched copy, whatever finds the fault", "[fix][debian]") {
  const std::string fault =
      GENERATE(as<std::string>(), needless_header, "void f() { fill << <1, 1 >> > (0); }\n",
               "__global__ void k(float3* v) { const float3 flat = {v->x, v->y}; *v = flat; }\n", empty_on_rocm);
  const auto source = "#include \"../common.h\"\n" + (sound_kernel + fault);
  const PortHost host({{"k.cu", source}, {"../common.h", ""}, {"setup.py", script_that_builds}});
  const auto fixed = fix(host);
  INFO(fixed.errors << fixed.output);
  CHECK(fixed.status == 0);
  CHECK(contains(fixed.errors, "+++ b/k.cu"));
  CHECK(host.text_of("k.cu") == source);
  CHECK(rocmcheck({"--arch", "gfx90a", "--require-hip", "demo"}, host.options).status == 0);
  CHECK(!Host::live().exists(host.venv.prefix() + "/src"));
}

TEST_CASE("fix builds nothing where the patch leaves work by hand", "[fix][debian]") {
  const PortHost host({{"k.cu", needless_header + std::string(sound_kernel) + "int n = undeclared;\n"},
                       {"setup.py", script_that_builds}});
  const auto fixed = fix(host);
  INFO(fixed.errors << fixed.output);
  CHECK(fixed.status == 1);
  CHECK(contains(fixed.errors, "undeclared"));
  CHECK(contains(fixed.errors, "nothing was built"));
  CHECK(rocmcheck({"--arch", "gfx90a", "--require-hip", "demo"}, host.options).status == 1);
}

TEST_CASE("preflight plans a patch only where one can help and a copy can be installed", "[debian]") {
  const auto [fault, words, is_planned] = GENERATE(table<std::string, Strings, bool>({
      {needless_header, {"./demo"}, true},
      {"", {"./demo"}, false},
      {empty_on_rocm + std::string(unordered_steps), {"./demo"}, true},
      {needless_header + std::string(unordered_steps), {"./demo"}, false},
      {needless_header + std::string(unordered_steps), {"--ignore", "warp-size-assumed", "./demo"}, true},
      {needless_header, {"-e", "./demo"}, false},
      {std::string(needless_header) + "__global__ void k() { asm(\"membar.gl;\"); }\n", {"./demo"}, false},
      {"__global__ void k(int* v) { *v = __shfl_down(*v, 16); }\n", {"./demo"}, true},
      {"__global__ void k(int* v) { *v = __shfl_down(*v, 16); }\n", {"--ignore", "warp-size-assumed", "./demo"}, false},
  }));
  CAPTURE(fault, words);
  const PortHost host({{"k.cu", sound_kernel + fault}});
  CHECK(includes(kinds_of_steps(host, words), "patch") == is_planned);
}

TEST_CASE("preflight warns of a kernel that ROCm would leave empty", "[debian]") {
  const PortHost host({{"k.cu", std::string(sound_kernel) + empty_on_rocm}});
  CHECK(host.preflight({"./demo"}).problems() == Strings{"cuda-branch-skipped"});
  host.apply(host.port());
  CHECK(host.preflight({"./demo"}).problems().empty());
}

TEST_CASE("--into makes a new folder with the patch applied, and overwrites nothing", "[debian]") {
  const PortHost host({{"k.cu", needless_header + std::string(sound_kernel)},
                       {"data/weights.npy", "kept"},
                       {"build/temp.linux/k.o", "stale"}});
  CHECK(host.port({"--into", "new/copy"}).status == 0);
  CHECK(Host::live().list(host.work.path("new")).value().size() == 1);
  host.work.folder("demo-rocm");
  CHECK(advised_command(host.preflight({"./demo"})).ends_with("/demo-rocm2"));
  CHECK(host.port({"--into", "copy"}).status == 0);
  CHECK(read_file(host.work.path("copy/data/weights.npy")) == "kept");
  CHECK(!Host::live().exists(host.work.path("copy/build")));
  expect_refusal({"port", "--arch", "gfx90a", "--into", "copy", "demo"}, "is there already", host.options);
  expect_refusal({"port", "--arch", "gfx90a", "--into", "demo/copy", "demo"}, "into itself", host.options);
  host.apply(host.port());
  CHECK(read_file(host.work.path("copy/k.cu")) == host.text_of("k.cu"));

  host.work.write("demo/k.cu", "int n = undeclared;\n");
  CHECK(host.port({"--into", "other"}).status == 1);
  CHECK(!Host::live().exists(host.work.path("other")));
}

}  // namespace
}  // namespace rocmcheck::test
