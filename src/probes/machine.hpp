#pragma once

#include "host/host.hpp"
#include "knowledge/knowledge.hpp"
#include "model/facts.hpp"

namespace rocmcheck {

// The system, GPUs and ROCm installs, then the targets if none were given. Runs after the Python and torch probes.
void probe_machine(const Host& host, const Knowledge& knowledge, const std::optional<std::string>& rocm, Facts& facts);

}  // namespace rocmcheck
