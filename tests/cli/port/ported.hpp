#pragma once

// `port` with Debian's real hipcc, the real g++, git and patch, and a real torch's hipify.

#include <catch2/catch.hpp>

#include "support/build_host.hpp"
#include "support/inputs.hpp"
#include "support/scan.hpp"

namespace rocmcheck::test {

inline constexpr auto sound_kernel = "#include <cuda_runtime.h>\n__global__ void fill(float* out) { *out = 1; }\n";

// A project in the folder "demo", whose build script compiles k.cu unless `files` has another.
struct PortHost : BuildHost {
  explicit PortHost(std::initializer_list<std::pair<std::string, std::string>> files) {
    work.write("demo/setup.py", setup_script("['k.cu']"));
    for (const auto& [name, text] : files) {
      work.write("demo/" + name, text);
    }
  }

  Outcome port(Strings words = {}, const std::string& arch = "gfx90a") const {
    words.insert(words.begin(), {"port", "--arch", arch, "demo"});
    return rocmcheck(words, options);
  }

  void apply(const Outcome& ported, const Strings& program = {"git", "apply"}) const {
    INFO(ported.output << ported.errors);
    must_run(program, {.input = ported.output, .folder = work.path("demo")});
  }

  std::string text_of(const std::string& name) const { return read_file(work.path("demo/" + name)); }
};

}  // namespace rocmcheck::test
