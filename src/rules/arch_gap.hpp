#pragma once

#include "rules/context.hpp"

namespace rocmcheck {

// What torch-arch-missing and extension-arch-missing share.

void note_no_targets(const Facts& facts, Judgement& judgement);

// Lets a device fault explain the finding, and softens it where the runtime may load a sibling GPU's code.
void qualify_arch_gap(const Context& context, const TargetId& target, const std::vector<TargetId>& built,
                      Finding& finding);

// For AMD's split wheels, whose kernels come with an extra.
Fix device_wheel_fix(const Context& context, std::string_view package, const std::optional<Version>& version,
                     const TargetId& target);

}  // namespace rocmcheck
