#pragma once

#include "rules/context.hpp"

namespace rocmcheck {

// Whether torch is there, is a ROCm build, goes with this ROCm and has code for the GPUs.
void judge_torch(const Context& context, Judgement& judgement);

// torch-rocm-mismatch as it matters to a build, where the system's ROCm compiles code that torch's runtime loads.
std::optional<Finding> torch_rocm_mismatch_for_build(const Context& context);

}  // namespace rocmcheck
