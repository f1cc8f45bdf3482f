#pragma once

#include "host/host.hpp"
#include "knowledge/knowledge.hpp"
#include "model/facts.hpp"

namespace rocmcheck {

// Fills facts.environment.
void probe_environment(const Host& host, const Knowledge& knowledge, Facts& facts);

}  // namespace rocmcheck
