#pragma once

#include "host/host.hpp"
#include "model/facts/machine.hpp"

namespace rocmcheck {

// The amdgpu module, and what keeps it from loading. KFD is part of it, so a topology shows that it is loaded.
void probe_driver(const Host& host, bool has_topology, Machine& machine);

}  // namespace rocmcheck
