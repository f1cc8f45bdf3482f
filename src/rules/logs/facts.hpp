#pragma once

#include "model/facts.hpp"

namespace rocmcheck {

// Whether the facts beside the logs were read from a machine, and not from the logs.
bool machine_was_probed(const Facts& facts);

}  // namespace rocmcheck
