#pragma once

#include "model/facts.hpp"

namespace rocmcheck {

// One line for each kind of GPU, however many there are of it, then the driver and the GPUs' health.
Strings gpu_summary_lines(const Facts& facts);

// The GPUs that code is judged against, and where they came from. Empty when there are none.
std::string describe_targets(const Facts& facts);

}  // namespace rocmcheck
