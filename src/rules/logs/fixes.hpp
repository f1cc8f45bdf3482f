#pragma once

#include "rules/logs/candidates.hpp"

namespace rocmcheck {

// The diagnosis's advice, with the commands that the log and the facts are enough for.
Fix fix_for(const Scene& scene, const Candidate& candidate, const LogValues& values);

}  // namespace rocmcheck
