#pragma once

#include "probes/machine/kfd.hpp"

namespace rocmcheck {

// Adds what the PCI bus knows to the GPUs of the topology, and lists the AMD GPUs that are not in it.
// False if the bus is there but could not all be read.
bool probe_pci_bus(const Host& host, const Knowledge& knowledge, Topology topology, Facts& facts);

}  // namespace rocmcheck
