#pragma once

#include "host/host.hpp"
#include "model/facts.hpp"

namespace rocmcheck {

// Fills facts.packages with names and versions, which come from folder names wherever those hold them.
void probe_distributions(const Host& host, const Python& python, Facts& facts);

// Adds the installer, the origin and the requirements on torch's family.
void read_package_details(const Host& host, Package& package);

}  // namespace rocmcheck
