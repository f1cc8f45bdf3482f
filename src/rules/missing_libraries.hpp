#pragma once

#include "rules/load_owner.hpp"

namespace rocmcheck {

// library-not-found
void judge_missing_libraries(const Context& context, const LoadOwner& owner, Judgement& judgement);

}  // namespace rocmcheck
