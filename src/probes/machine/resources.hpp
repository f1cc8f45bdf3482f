#pragma once

#include "host/host.hpp"
#include "model/facts/machine.hpp"

namespace rocmcheck {

// The cores and memory that a build could use, within the limits of a job or container.
void probe_resources(const Host& host, Machine& machine);

}  // namespace rocmcheck
