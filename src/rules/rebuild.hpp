#pragma once

#include "rules/context.hpp"

namespace rocmcheck {

// The commands that really replace an installed copy with one that has code for facts.targets: from the source that it
// came from, at a revision that suits this torch. For a package that is not installed, give its name alone.
Fix rebuild_fix(const Context& context, const Package& package);

}  // namespace rocmcheck
