#pragma once

#include "model/facts.hpp"
#include "render/style.hpp"

namespace rocmcheck {

// The Python and torch lines at the top of the text output. A section that was not probed has none.
std::string render_python_summary(const Facts& facts, const TextStyle& style);

}  // namespace rocmcheck
