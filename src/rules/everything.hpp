#pragma once

#include "rules/context.hpp"

namespace rocmcheck {

// The machine, with the logs, selftest or preflight that a report may hold. `report` and `check` share it, so that
// `check --from` finds what the reporter saw.
void judge_everything(const Context& context, Judgement& judgement);

}  // namespace rocmcheck
