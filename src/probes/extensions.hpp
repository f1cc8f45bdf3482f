#pragma once

#include "host/host.hpp"
#include "knowledge/knowledge.hpp"
#include "model/facts.hpp"

namespace rocmcheck {

// Reads the shared libraries of each installed package. It keeps them, with the package's details, for a package that
// links torch or HIP, has a profile or is required.
void probe_extensions(const Host& host, const Knowledge& knowledge, Facts& facts);

}  // namespace rocmcheck
