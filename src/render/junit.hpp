#pragma once

#include "render/problems.hpp"

namespace rocmcheck {

// One test case for each problem and unchecked entry. It has a failure exactly when the gate fails.
std::string render_junit(const Report& report, const TextParts& parts, const Gate& gate);

}  // namespace rocmcheck
