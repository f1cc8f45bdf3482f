#pragma once

#include "knowledge/knowledge.hpp"
#include "probes/machine/rocm_install.hpp"

namespace rocmcheck {

// Fills the install's components, and adds the folders that could not be read to the gaps.
void probe_components(InstallReader& reader, const Knowledge& knowledge, Rocm& rocm, std::vector<Unchecked>& gaps);

}  // namespace rocmcheck
