#pragma once

#include "rules/context.hpp"

namespace rocmcheck {

// The GPUs, the driver and the ROCm installs.
void judge_machine(const Context& context, Judgement& judgement);

}  // namespace rocmcheck
