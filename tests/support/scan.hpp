#pragma once

#include "model/facts.hpp"
#include "probes/source_scan.hpp"
#include "support/sandbox.hpp"

namespace rocmcheck::test {

// A setup.py with one CUDAExtension. `arguments` are that call's, after the name.
std::string setup_script(const std::string& arguments, const std::string& before = "");

// The source scan with a real torch's hipify map and real HIP headers: Debian's 5.2 unless another ROCm is given.
struct ScanSetting {
  std::string torch_input = "torch-2.8";
  std::string torch_version = "2.8.0";
  std::string rocm = "/usr";
  ScanRequest request{.package = "demo"};
};

struct Scanned {
  Facts facts;
  Judgement judgement;

  // "FILE:LINE NAME" for each use, sorted.
  Strings places(bool compiled = true) const;
  // The ids of the errors and warnings.
  Strings problems() const;
  const Finding& finding(std::string_view id) const;
};

Scanned scan(const std::string& source, ScanSetting setting = {});
// A project that compiles this text as k.cu.
Scanned scan_kernel(const std::string& text, const ScanSetting& setting = {});

}  // namespace rocmcheck::test
