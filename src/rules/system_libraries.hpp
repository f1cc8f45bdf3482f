#pragma once

#include "rules/load_owner.hpp"

namespace rocmcheck {

// libstdcxx-too-old, glibc-too-old, and library-symbol-missing for a version of any other library.
void judge_missing_versions(const Context& context, const LoadOwner& owner, Judgement& judgement);

// glibc-execstack
void judge_executable_stacks(const Context& context, const LoadOwner& owner, Judgement& judgement);

}  // namespace rocmcheck
