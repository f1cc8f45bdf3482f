#pragma once

#include "support/command.hpp"
#include "support/sandbox.hpp"

namespace rocmcheck::test {

// STAND-IN: a ROCm whose libamdhip64 runs the kernels on the CPU (tests/device/runtimes/cpu_runtime.cpp).
class CpuRocm {
 public:
  // It starts with no compiler.
  explicit CpuRocm(int hip_major = 6);

  // A hipcc that is this shell script.
  void add_hipcc(const std::string& script) const;
  // A hipcc that hands over what the real one once built for these targets, which saves seconds a run.
  void add_recorded_hipcc(const Strings& targets) const;

  // `rocmcheck selftest --json` with this ROCm, these GPUs and a short timed sum.
  Outcome selftest(const std::string& gpus, const Assignments& variables = {}, const Strings& arguments = {}) const;

  std::string path() const { return box_.path("rocm"); }
  const Sandbox& box() const { return box_; }

 private:
  Sandbox box_;
};

std::string cpu_runtime(int hip_major);

// Each stage as "NAME STATUS", or "NAME DEVICE STATUS".
Strings stages_of(const Outcome& outcome);
// The first stage with this name.
const Value& stage_of(const Outcome& outcome, std::string_view name);
// The texts of a finding's evidence, one a line.
std::string evidence_text(const Value& finding);

}  // namespace rocmcheck::test
