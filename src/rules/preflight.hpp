#pragma once

#include "model/advice.hpp"
#include "rules/context.hpp"

namespace rocmcheck {

// Judges facts.preflight: what the command will do with each target, and as much of the environment as bears on that.
// With an outcome in the facts, it judges what the command did instead.
void judge_preflight(const Context& context, Judgement& judgement);

// The verdicts and the install command, given the ranked findings.
Advice advise_install(const Context& context, const std::vector<Finding>& findings);

// For `check`: a ROCm torch in a uv project whose lock file holds another.
void judge_project_lock(const Context& context, Judgement& judgement);

}  // namespace rocmcheck
