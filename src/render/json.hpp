#pragma once

#include "model/report.hpp"

namespace rocmcheck {

std::string render_json(const Report& report);

}  // namespace rocmcheck
