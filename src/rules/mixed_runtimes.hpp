#pragma once

#include "rules/load_owner.hpp"

namespace rocmcheck {

// The HIP runtime that `import torch` loads, or null.
const LoadedRocmLibrary* torch_runtime(const Facts& facts);

// The one that a library's GPU code is registered with: torch's, whose symbols come first, or else its own.
const LoadedRocmLibrary* runtime_of(const Context& context, const LibraryLoad& load);

// rocm-mixed-installs, where one process would hold libraries of two ROCm releases.
void judge_mixed_runtimes(const Context& context, const LoadOwner& owner, Judgement& judgement);

}  // namespace rocmcheck
