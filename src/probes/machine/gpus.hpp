#pragma once

#include "host/host.hpp"
#include "knowledge/knowledge.hpp"
#include "model/facts.hpp"

namespace rocmcheck {

// The GPUs in KFD's topology and on the PCI bus, their driver and their device files. Runs after probe_system.
void probe_gpus(const Host& host, const Knowledge& knowledge, Facts& facts);

// Whether each GPU's own device file can be opened, which decides whether the runtime counts it.
void probe_render_nodes(const Host& host, Facts& facts);

}  // namespace rocmcheck
