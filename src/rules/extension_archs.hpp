#pragma once

#include "rules/context.hpp"

namespace rocmcheck {

// extension-arch-missing, given the package's libraries that hold HIP code.
void judge_extension_archs(const Context& context, const Package& package, const std::vector<const Binary*>& libraries,
                           Judgement& judgement);

}  // namespace rocmcheck
