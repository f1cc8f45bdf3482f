#pragma once

#include "support/sandbox.hpp"
#include "util/shell.hpp"

namespace rocmcheck::test {

// STAND-IN: no ROCm build of torch can be installed from the registries that the tests use. This is a real CPU torch,
// linked file by file, with its version.py rewritten and a libtorch_hip.so that the real hipcc built.
struct StandInTorch {
  std::string input = "torch-2.8";
  std::string version = "2.8.0+rocm5.2";
  std::string hip = "5.2.21153-0";  // As Debian's.
  Strings archs{"gfx908", "gfx90a"};
  Strings requirements;
};

// A real venv, made by the interpreter of a real input. `python -m pip` works in it, and so does `import torch` once
// a torch is added.
class Venv {
 public:
  explicit Venv(const std::string& input = "torch-2.8");

  std::string prefix() const { return box_.path("venv"); }
  std::string python() const { return box_.path("venv/bin/python"); }
  // A path under site-packages, as the sandbox names it and in full.
  std::string site_name(std::string_view relative) const;
  std::string site(std::string_view relative = "") const { return box_.path(site_name(relative)); }
  const Sandbox& box() const { return box_; }

  void add_torch(const StandInTorch& torch = {}) const;
  // Copies a distribution from the real input, with its own metadata.
  void add_real(const std::string& module) const;
  // Writes a distribution with a RECORD. Each file is a path under site-packages, and a file to copy there.
  void add_package(const std::string& name, const std::string& version, const Assignments& files = {},
                   const Strings& requirements = {}) const;

 private:
  Sandbox box_;
  std::string real_site_;
};

}  // namespace rocmcheck::test
