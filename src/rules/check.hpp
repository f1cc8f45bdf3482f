#pragma once

#include "rules/context.hpp"

namespace rocmcheck {

// Every rule about a machine and its Python environment. Each passes over the sections that were not probed.
void judge_environment(const Context& context, Judgement& judgement);

}  // namespace rocmcheck
