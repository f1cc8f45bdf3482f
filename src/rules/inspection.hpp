#pragma once

#include "rules/context.hpp"

namespace rocmcheck {

// Judges what `inspect` read, each wheel and folder as a whole. Targets that were named make it a gate: an input must
// then have HIP code, and no damaged file.
void judge_inspection(const Context& context, Judgement& judgement);

}  // namespace rocmcheck
