#pragma once

#include "model/facts.hpp"
#include "render/style.hpp"

namespace rocmcheck {

// For each input, a table of its files against their targets. Where the targets do not fit side by side, each file has
// a list of them instead. Empty without facts.inspection.
std::string render_inspection(const Facts& facts, const TextStyle& style);

}  // namespace rocmcheck
