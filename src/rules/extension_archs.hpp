#pragma once

#include "rules/context.hpp"

namespace rocmcheck {

using Libraries = std::vector<const Binary*>;

// extension-arch-missing, given the package's libraries that hold HIP code.
void judge_extension_archs(const Context& context, const Package& package, const Libraries& libraries,
                           Judgement& judgement);

}  // namespace rocmcheck
