#pragma once

#include "rules/context.hpp"

namespace rocmcheck {

// Whether the installed libraries will load.
void judge_loading(const Context& context, Judgement& judgement);

}  // namespace rocmcheck
