#pragma once

#include "rules/context.hpp"

namespace rocmcheck {

// python-pip-mismatch and torch-shadowed: which environment is really in use.
void judge_python(const Context& context, Judgement& judgement);

// Gets the imported torch out of the way of the copies behind it.
Fix unshadow_torch_fix(const Context& context, const Torch& torch);

}  // namespace rocmcheck
