#pragma once

#include "rules/context.hpp"

namespace rocmcheck {

// package-version-mismatch: an installed package whose version or branch is for another torch.
void judge_package_versions(const Context& context, Judgement& judgement);

}  // namespace rocmcheck
