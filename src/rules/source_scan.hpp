#pragma once

#include "rules/context.hpp"

namespace rocmcheck {

// Judges each of facts.source_scans. A finding's subject is the scan's package.
void judge_source_scans(const Context& context, Judgement& judgement);

}  // namespace rocmcheck
