#pragma once

#include "formats/source/live_code.hpp"

namespace rocmcheck::source {

// HIP defines neither __CUDA_ARCH__ nor CUDA's version, so it takes the branch for the host or for the oldest GPU. That
// compiles even where the branch is empty, only aborts, or adds without an atomic.
struct SkippedBranch {
  std::size_t position = 0;  // That of the #if.
  bool has_ptx = false;      // No repair makes such a branch compile.
  Replacements repair;       // It has ROCm take CUDA's branch.
};

// A branch for which ROCm has a real fallback is none of these.
std::vector<SkippedBranch> find_skipped_branches(std::string_view text);

}  // namespace rocmcheck::source
