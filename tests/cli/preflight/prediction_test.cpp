// What the real builds in the test beds showed, as predictions that need no compiler.

#include <catch2/catch.hpp>

#include "support/build_host.hpp"
#include "support/inputs.hpp"
#include "support/machine.hpp"
#include "support/scan.hpp"

namespace rocmcheck::test {
namespace {

// The script's only extension is a CUDAExtension if `gpu` is true after this code.
Outcome preflight_script(const BuildHost& host, const std::string& code, const Strings& variables = {}) {
  host.work.write("demo/k.cu", "__global__ void nothing() {}\n");
  host.work.write("demo/setup.py",
                  "import os, shutil, subprocess, torch\nfrom setuptools import setup\n"
                  "from torch.utils.cpp_extension import CUDA_HOME, BuildExtension, CUDAExtension\ngpu = True\n" +
                      code +
                      "\nsetup(name='demo', version='1', ext_modules=[CUDAExtension('demo', ['k.cu'])] if gpu else [],"
                      " cmdclass={'build_ext': BuildExtension})\n");
  Strings words = variables;
  append(words, Strings{"PYTORCH_ROCM_ARCH=gfx90a", "pip", "install", "--no-build-isolation", "./demo"});
  return host.preflight_command(words);
}

TEST_CASE("a test in setup.py that this machine fails is predicted, with what it needs", "[debian]") {
  const BuildHost host;
  const auto [code, cause, need] = GENERATE(table<std::string, std::string, std::string>({
      {"gpu = shutil.which('nvcc') is not None", "extension-cpu-only", "CUDA toolkit"},
      {"try:\n  subprocess.call(['nvcc'])\nexcept OSError:\n  gpu = False", "extension-cpu-only", "CUDA toolkit"},
      {"gpu = os.system('nvcc --version') == 0", "extension-cpu-only", "CUDA toolkit"},
      {"def lines():\n  yield 1\nlines()\ngpu = CUDA_HOME", "extension-cpu-only", "CUDA toolkit"},
      {"gpu = torch.cuda.device_count() > 0", "extension-cpu-only", "visible GPU"},
      {"gpu = torch.version.cuda is not None", "extension-cpu-only", "CUDA build of torch"},
      {"gpu = os.environ.get('USE_GPU') == 'ON'", "extension-cpu-only", "USE_GPU=ON"},
      {"assert torch.cuda.is_available(), 'no GPU'", "build-arch-undetected", "visible GPU"},
      {"major, minor = torch.cuda.get_device_capability()", "build-arch-undetected", "visible GPU"},
      {"if not (torch.cuda.is_available() and CUDA_HOME):\n  raise OSError", "package-no-rocm-support", "CUDA toolkit"},
      {"nvcc = os.path.join(CUDA_HOME, 'bin', 'nvcc')", "package-no-rocm-support", "CUDA toolkit"},
      {"nvcc = CUDA_HOME + '/bin/nvcc'", "package-no-rocm-support", "CUDA toolkit"},
      {"if CUDA_HOME:\n  release = mystery()\nprint(release)", "package-no-rocm-support", "CUDA toolkit"},
      {"major = torch.version.cuda.split('.')[0]", "package-no-rocm-support", "CUDA build of torch"},
  }));
  INFO(code);
  const auto outcome = preflight_script(host, code);
  REQUIRE(outcome.problems() == Strings{cause});
  const auto& finding = outcome.finding(cause);
  CHECK(contains(finding["title"].string + finding["detail"].string, need));
  CHECK(finding["evidence"].items.at(0)["line"].integer >= 5);
  CHECK(advised_command(outcome).starts_with(need) == contains(need, "="));
  CHECK(contains(first_steps(outcome), "rocmcheck port ") != contains(need, "="));
}

TEST_CASE("a test that this machine passes, or that fails on every machine, is no finding", "[debian]") {
  const BuildHost host;
  for (const auto* code :
       {"gpu = CUDA_HOME is not None or torch.version.hip", "assert os.path.exists('fetched/later')",
        "import contextlib\nwith contextlib.suppress(Exception):\n  torch.cuda.get_device_capability()",
        "subprocess.run(['nvcc --version'], shell=True)",
        "from helpers import *\nif CUDA_HOME:\n  release = 2\nprint(release)",
        "if not torch.version.hip:\n  release = CUDA_HOME + '/version'",
        "try:\n  torch.cuda.get_device_name()\nexcept RuntimeError:\n  pass",
        "def find():\n  global release\n  release = 1\nif CUDA_HOME:\n  release = 2\nfind()\nprint(release)"}) {
    INFO(code);
    CHECK(preflight_script(host, code).problems().empty());
  }
  CHECK(preflight_script(host, "gpu = os.getenv('FORCE_CUDA') == '1'", {"FORCE_CUDA=1"}).problems().empty());
  host.work.write_program("tools/nvcc");
  CHECK(preflight_script(host, "gpu = shutil.which('nvcc') is not None").problems().empty());
}

TEST_CASE("a setup.py whose GPU build cannot be told is not called ready", "[debian]") {
  const BuildHost host;
  CHECK(outlook_of(preflight_script(host, "gpu = mystery()"), "demo") == "unknown");
  CHECK(outlook_of(preflight_script(host, "text = open('README.md').read()"), "demo") == "unknown");
  host.work.write("demo/README.md");
  CHECK(outlook_of(preflight_script(host, "text = open('README.md').read()"), "demo") == "ready");
}

TEST_CASE("what setup.py imports or has setuptools fetch is installed first", "[debian]") {
  const BuildHost host;
  host.work.write("demo/k.cu");
  host.work.write("demo/setup.py",
                  replace_all(setup_script("['k.cu']"), "version=", "setup_requires=['a-tool'], version="));
  CHECK(first_steps(host.preflight({"./demo"})).ends_with("pip install a-tool"));
  host.work.write("demo/setup.py",
                  setup_script("['k.cu']", "from Cython.Build import cythonize\nif 0:\n  import yaml"));
  CHECK(first_steps(host.preflight({"./demo"})).ends_with("pip install Cython"));
}

TEST_CASE("a release that does not compile gives way to a revision that suits this torch", "[debian]") {
  const auto [torch, revision] = GENERATE(table<std::string, std::string>(
      {{"2.8.0+rocm5.7", "pytorch_scatter.git"}, {"2.1.2+rocm5.7", "pytorch_scatter.git@e2b3314"}}));
  const BuildHost host({.version = torch, .hip = "5.7.31921-0"});
  host.work.remove("rocm/share/hip/version");
  host.work.write("rocm/share/hip/version", "HIP_VERSION_MAJOR=5\nHIP_VERSION_MINOR=7\nHIP_VERSION_PATCH=31921\n");
  const auto unpacked = host.source_tree("torch-scatter", {{"PKG-INFO", "Name: torch_scatter\nVersion: 2.1.2\n"}});
  for (const auto& target : {std::string("torch-scatter==2.1.2"), unpacked}) {
    const auto command = advised_command(host.preflight({target}));
    INFO(command);
    CHECK(contains(command, revision));
    CHECK(contains(command, "@") == contains(revision, "@"));
    CHECK(host.pasted_into({"preflight"}, command).status == 0);
  }
  CHECK(host.preflight_command({"FORCE_CUDA=1", "pip", "install", "--no-build-isolation", "torch-scatter"})
            .problems()
            .front() == "hip-api-changed");
}

TEST_CASE("a tree with a known fault that cannot be pulled is replaced by the branch that mends it", "[debian]") {
  const BuildHost host({.input = "torch-2.1", .version = "2.2.1+rocm5.2"});
  const auto tree = host.source_tree(
      "apex", {{"version.txt", "1.2.0\n"},
               {"setup.py", replace_all(setup_script("['k.cu']"), "'demo', version='1.0'", "'apex', version='1.2.0'")},
               {"k.cu", "int type() { return CUBLAS_COMPUTE_32F; }\n"}});
  const auto outcome = host.preflight({tree});
  CHECK(outcome.problems() == Strings{"hipify-missing-mapping"});
  INFO(advised_command(outcome));
  CHECK(advised_command(outcome).ends_with("git+https://github.com/ROCm/apex.git@release/1.2.0"));
}

TEST_CASE("what torch's headers need of ROCm is read from them", "[debian]") {
  const BuildHost host({}, {"hipfft", "hipsolver"});
  // STAND-IN: these two headers have the shape of torch's.
  const auto& box = host.venv.box();
  box.remove(host.venv.site_name("torch/include"));
  box.write(host.venv.site_name("torch/include/ATen/hip/HIPContext.h"),
            "#pragma once\n#include <hipsparse.h>\n#include <ATen/hip/Light.h>\n");
  const auto light = host.venv.site_name("torch/include/ATen/hip/Light.h");
  box.write(light, "#ifndef USE_ROCM\n#include <hipfft/hipfft.h>\n#endif\n");

  const auto plain =
      host.preflight_command({"FORCE_CUDA=1", "pip", "install", "--no-build-isolation", "torch-cluster"});
  CHECK(plain.problems() == Strings{"rocm-path-hardcoded"});
  CHECK(contains(advised_command(plain), "CPATH=" + host.rocm() + "/include/hipsparse "));
  CHECK(host.pasted_into({"preflight"}, advised_command(plain)).status == 0);

  box.write(light, "#ifdef USE_ROCM\n#include <hipfft/hipfft.h>\n#endif\n");
  CHECK(host.preflight({"torch-cluster"}).finding("rocm-component-missing")["title"].string ==
        "torch-cluster needs hipFFT, which this ROCm lacks");
}

TEST_CASE("headers that ROCm has moved to include/hipccl are found, and put on CPATH for a torch that misses them",
          "[debian]") {
  const BuildHost host({}, {"rocthrust"});
  host.work.write("rocm/include/hipccl/thrust/complex.h");
  host.work.write("rocm/include/hipccl/thrust/rocthrust_version.hpp");
  const auto& box = host.venv.box();
  box.remove(host.venv.site_name("torch/include"));
  box.write(host.venv.site_name("torch/include/ATen/hip/HIPContext.h"), "#include <thrust/complex.h>\n");
  const auto before = host.preflight({"torch-cluster"});
  CHECK(before.problems().empty());
  CHECK(contains(advised_command(before), "CPATH=" + host.rocm() + "/include/hipccl "));

  const auto builder = host.venv.site_name("torch/utils/cpp_extension.py");
  const auto text = read_file(box.path(builder));
  box.remove(host.venv.site_name("torch/utils"));  // It is a link into the real torch.
  box.write(builder, text + "hipccl_include = _join_rocm_home('include', 'hipccl')\n");
  CHECK_FALSE(contains(advised_command(host.preflight({"torch-cluster"})), "CPATH"));
}

TEST_CASE("an install that leaves its kernels for later is not called a source build", "[debian]") {
  const BuildHost host({.version = "2.8.0+rocm5.2"});
  const auto summary_of = [](const Outcome& outcome) {
    return outcome.json["advice"]["verdicts"].items.at(0)["summary"].string;
  };
  const auto bare = host.preflight({"apex"});
  CHECK(summary_of(bare).starts_with("it compiles its kernels on first use"));
  CHECK(contains(advised_command(bare), "--no-build-isolation"));
  const auto ahead = host.preflight_command({"APEX_BUILD_CUDA_OPS=1", "PYTORCH_ROCM_ARCH=gfx90a", "pip", "install",
                                             "--no-build-isolation", "git+https://github.com/ROCm/apex@release/1.8.0"});
  CHECK(summary_of(ahead).starts_with("a source build for gfx90a"));
}

TEST_CASE("a build that takes no list of targets is held to the ones that it chooses", "[debian]") {
  const BuildHost host;
  const auto outcome = host.preflight({"--ignore", "rocm-too-old", "amd-gsplat"});
  CHECK(contains(outcome.finding("extension-arch-missing")["title"].string, "no code for gfx90a"));
  CHECK(outlook_of(outcome, "amd-gsplat") == "blocked");
  const auto forced = host.preflight({"--ignore", "rocm-too-old", "--ignore", "extension-arch-missing", "amd-gsplat"});
  CHECK(forced.json["advice"]["verdicts"].items.at(0)["summary"].string.starts_with("a source build for gfx942"));
}

TEST_CASE("a CMake package that imports a missing file stops a build that loads it", "[debian]") {
  const BuildHost host;
  const auto tree = host.source_tree("torch", {{"version.txt", "2.8.0a0\n"}});
  host.work.write("rocm/lib/libhipsolver.so");
  host.work.write("rocm/lib/cmake/hipsolver/hipsolver-targets-release.cmake",
                  "list(APPEND _cmake_import_check_files_for_roc::hipsolver \"${_IMPORT_PREFIX}/lib/libhipsolver.so\" "
                  "\"${_IMPORT_PREFIX}/lib/libhipsolver_fortran.so.1.0\" )\n");
  const auto outcome = host.preflight({tree});
  const auto& finding = outcome.finding("rocm-component-missing");
  CHECK(contains(finding["title"].string, "requires hipsolver, whose"));
  CHECK(contains(finding["fix"]["summary"].string, "hipSOLVER's Fortran library"));
  CHECK_FALSE(includes(host.preflight({"torch-cluster"}).problems(), "rocm-component-missing"));

  host.work.write("rocm/lib/libhipsolver_fortran.so.1.0");
  CHECK_FALSE(includes(host.preflight({tree}).problems(), "rocm-component-missing"));
}

TEST_CASE("a blocked verdict comes with no install command, unless its cause is ignored", "[debian]") {
  const BuildHost host;
  const auto blocked = host.preflight_command({"pip", "install", "causal-conv1d"});
  CHECK(outlook_of(blocked, "causal-conv1d") == "blocked");
  CHECK_FALSE(contains(blocked.output, "--no-binary"));
  CHECK(contains(advised_command(host.preflight({"--ignore", "rocm-too-old", "causal-conv1d"})), "--no-binary"));
}

TEST_CASE("a package that would pull in a newer torch is not ready", "[debian]") {
  const BuildHost host({.input = "torch-2.1", .version = "2.1.2+rocm5.2"});
  CHECK(host.preflight({"exllamav2"}).problems() == Strings{"package-version-mismatch"});
}

TEST_CASE("where the advice sets ROCM_PATH on Debian, it names the device libraries too") {
  const Sandbox root;
  auto arguments = unpack_machine(fixture_machine("recorded", "debian-sid-rocm-7.2"), root);
  arguments.insert(arguments.begin(), {"preflight", "llama-cpp-python", "--ignore", "python-headers-missing"});
  const auto report = rocmcheck_json(arguments);
  INFO(join(report.problems(), " "));
  CHECK(contains(advised_command(report), "ROCM_PATH=/usr HIP_DEVICE_LIB_PATH=/usr/lib/"));
}

TEST_CASE("a verdict says whether the profile's route was ever built", "[debian]") {
  const BuildHost host;
  const auto summary_of = [&](const std::string& target) {
    return host.preflight({target}).json["advice"]["verdicts"].items.at(0)["summary"].string;
  };
  CHECK(
      summary_of("torch-spline-conv").ends_with("this route was built with ROCm 5.7.1 and 7.2.4 and a stand-in torch"));
  CHECK(summary_of("torch-cluster==1.6.1").ends_with("was never tried"));
}

}  // namespace
}  // namespace rocmcheck::test
