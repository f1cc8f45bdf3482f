#pragma once

#include "rules/context.hpp"

namespace rocmcheck {

// After `run`: the log of a command that failed, or what one that succeeded did that was not asked for.
void judge_outcome(const Context& context, Judgement& judgement);

// What `check` finds wrong, as ID:SUBJECT, to tell a command's doing from what was there before.
std::vector<Text> environment_problems(const Context& context);

}  // namespace rocmcheck
