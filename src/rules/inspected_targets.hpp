#pragma once

#include "rules/inspected_input.hpp"

namespace rocmcheck {

// extension-arch-missing: each library needs code for each target, in each of its bundles.
void judge_inspected_targets(const Context& context, const JudgedInput& input, Judgement& judgement);

}  // namespace rocmcheck
