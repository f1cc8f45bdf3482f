#pragma once

#include "rules/logs/scene.hpp"

namespace rocmcheck {

// A test that a diagnosis can name beside its signals. `line` is the one being explained.
// A condition that holds may add values for the diagnosis's texts.
using LogCondition = bool (*)(const Scene& scene, const Sighting& line, LogValues& values);

// Null if there is none of that name.
LogCondition find_log_condition(std::string_view name);

}  // namespace rocmcheck
