#pragma once

#include "rules/context.hpp"

namespace rocmcheck {

// triton-mismatch: beside a ROCm torch, the wrong triton, or two that overwrite each other.
void judge_triton(const Context& context, Judgement& judgement);

}  // namespace rocmcheck
