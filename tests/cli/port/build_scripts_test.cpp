// Build scripts that ask for CUDA. Python runs each one before and after its patch, with a STAND-IN for torch.

#include "cli/port/ported.hpp"

namespace rocmcheck::test {
namespace {

constexpr auto stand_in = R"(import os, subprocess, sys
from types import SimpleNamespace as N
is_rocm = sys.argv[1] == 'rocm'
def capability():
    assert not is_rocm, 'no GPU'
    return 8, 6
torch = N(version=N(hip='6.4' if is_rocm else None, cuda=None if is_rocm else '12.4'),
          cuda=N(get_device_capability=capability, is_available=lambda: not is_rocm))
sys.modules['torch'] = torch
CUDA_HOME = None if is_rocm else os.environ.setdefault('CUDA_HOME', '/cuda')
subprocess.check_output = lambda words: 124 if words[0] == '/cuda/bin/nvcc' else sys.exit('no nvcc')
)";

std::string flags_of(const PortHost& host, const std::string& build) {
  const auto script = host.text_of("setup.py");
  const auto begin = script.find("# Options.");
  const auto code = stand_in + script.substr(begin, script.find("setup(name") - begin) + "print(*flags)";
  return must_run({host.venv.python(), "-c", code, build}).output;
}

TEST_CASE("a script that asks nvcc, CUDA_HOME or the GPU gets through on ROCm, and is the same on CUDA", "[debian]") {
  const std::string options = GENERATE(
      "major, minor = torch.cuda.get_device_capability()\n"
      "flags = ['-O2', '-gencode', f'arch=compute_{major}{minor},code=sm_{major}{minor}']",
      "def version_of(folder):\n    return subprocess.check_output([folder + '/bin/nvcc', '-V'])\n"
      "def with_threads(words):\n    version = version_of(CUDA_HOME)\n"
      "    if version >= 112:\n        return words + ['--threads', '4']\n    return words\n"
      "if CUDA_HOME is None:\n    raise RuntimeError('no nvcc')\n"
      "release = version_of(CUDA_HOME)\nif release < 110:\n    raise RuntimeError('too old')\n"
      "flags = ['-O2']\nflags.append('-gencode')\nflags.append('arch=compute_80,code=sm_80')\n"
      "flags = with_threads(flags)",
      "release = float(torch.version.cuda)\nflags = ['-O2']\nif release >= 11:\n    flags.append('-arch=sm_80')",
      "flags = ['-O2', '-I' + os.path.join(os.environ['CUDA_HOME'], 'include')]",
      "flags = ['-O2'] + [f'-gencode=arch=compute_{a},code=sm_{a}' for a in (70, 80)]",
      "old = float(torch.version.cuda) < 11\nflags = ['-O2'] + (['-lineinfo'] if not old else [])",
      "def chosen():\n    words = ['-O2', '-lineinfo']\n    import torch\n    return words\nflags = chosen()",
      "def has_cuda():\n    return torch.version.cuda is not None\n"
      "if not has_cuda():\n    raise RuntimeError('no CUDA')\nflags = ['-O2']",
      "flags = '-O2 --use_fast_math -lineinfo'.split()",
      "flags = ['--compiler-options', \"'-O2'\", '-Xcompiler', '-fno-gnu-unique', '-t', '4']");
  const PortHost host(
      {{"k.cu", "#include <cuda_runtime.h>\n__global__ void fill(float* out) { *out = 1; }\n"},
       {"setup.py",
        setup_script("['k.cu'], extra_compile_args={'nvcc': flags}",
                     "import subprocess\nfrom torch.utils.cpp_extension import CUDA_HOME\n# Options.\n" + options)}});
  const auto on_cuda = flags_of(host, "cuda");
  const auto ported = host.port();
  INFO(ported.output << ported.errors);
  CHECK(ported.status == 0);
  host.apply(ported);
  CHECK(flags_of(host, "rocm") == "-O2\n");
  CHECK(flags_of(host, "cuda") == on_cuda);
  CHECK(host.port().output.empty());
}

TEST_CASE("a script that knows ROCm, or that no safe edit gets through, is left alone", "[debian]") {
  const auto [options, status] = GENERATE(table<std::string, int>({
      {"flags = ['-O2', '--use_fast_math'] if not torch.version.hip else ['-O2']", 0},
      {"major, _ = torch.cuda.get_device_capability()\nflags = [f'-DMAJOR={major}']", 1},
      {"flags = ['-rdc=true']", 1},
      {"flags = []\nclass Builder(BuildExtension):\n    def run(self):\n        os.system(CUDA_HOME + '/bin/nvcc')", 1},
      {"flags = ['-O2']\nnotes = open('NOTES.md').read()", 1},
  }));
  const PortHost host({{"k.cu", "#include <cuda_runtime.h>\n__global__ void fill(float* out) { *out = 1; }\n"},
                       {"setup.py", setup_script("['k.cu'], extra_compile_args={'nvcc': flags}", options)}});
  const auto ported = host.port();
  INFO(ported.errors);
  CHECK(ported.status == status);
  CHECK(ported.output.empty());
}

TEST_CASE("the sources of every call of setup() are ported", "[debian]") {
  const PortHost host(
      {{"k.cu", "int last;\n"},
       {"first.cu", "#include \"device_launch_parameters.h\"\n"},
       {"setup.py",
        setup_script("['k.cu']", "setup(name='first', ext_modules=[CUDAExtension('first', ['first.cu'])])")}});
  CHECK(contains(host.port().output, "+++ b/first.cu"));
}

TEST_CASE("a script that reads a file which it has written does not stop there", "[debian]") {
  const PortHost host({{"k.cu", sound_kernel},
                       {"setup.py", setup_script("['k.cu']",
                                                 "with open('version.py', 'w') as out:\n    out.write('1')\n"
                                                 "with open('version.py') as made:\n    made.read()\n")}});
  CHECK(host.port().status == 0);
}

TEST_CASE("a source that a script adds only if it finds CUDA is added for ROCm too", "[debian]") {
  const std::string choice = GENERATE(
      "def has_cuda():\n    try:\n        subprocess.call(['nvcc'])\n        return True\n"
      "    except OSError:\n        return False\nmore = []\nif has_cuda():\n    more.append('more.cu')\n",
      "has_cuda = torch.cuda.device_count() > 0\nmore = ['more.cu'] if has_cuda else []\n");
  const PortHost host({{"k.cu", sound_kernel},
                       {"more.cu", "#include \"device_launch_parameters.h\"\n"},
                       {"setup.py", setup_script("['k.cu'] + more", "import subprocess\n" + choice)}});
  const auto patch = host.port().output;
  CHECK(contains(patch, "if torch.version.hip or has_cuda"));
  CHECK(contains(patch, "+++ b/more.cu"));
}

TEST_CASE("an extension and a macro that a script adds only for CUDA are added for ROCm too", "[debian]") {
  const PortHost host(
      {{"k.cu", "#ifndef WITH_CUDA\n#error no kernels\n#endif\n"},
       {"more.cu", "#include \"device_launch_parameters.h\"\n"},
       {"setup.py", setup_script("sources, define_macros=macros, include_dirs=[os.path.join(CUDA_HOME, 'include')]",
                                 "from torch.utils.cpp_extension import CUDA_HOME\n"
                                 "sources, macros = ['k.cu'], []\n"
                                 "if torch.cuda.is_available():\n    macros.append(('WITH_CUDA', None))\n"
                                 "if CUDA_HOME is not None:\n    sources.append('more.cu')\n")}});
  const auto ported = host.port();
  INFO(ported.output << ported.errors);
  CHECK(ported.status == 0);
  CHECK(contains(ported.output, "+++ b/more.cu"));
  CHECK(contains(ported.output, "include_dirs=[] if torch.version.hip else"));
}

}  // namespace
}  // namespace rocmcheck::test
