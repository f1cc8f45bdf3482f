#pragma once

#include "host/host.hpp"
#include "knowledge/knowledge.hpp"
#include "model/facts.hpp"

namespace rocmcheck {

// `partial` is a topology of which some node is withheld, unreadable or damaged.
enum class Topology : std::uint8_t { absent, partial, whole };

// Fills facts.gpus from the kernel driver's topology in sysfs.
Topology probe_kfd(const Host& host, const Knowledge& knowledge, Facts& facts);

}  // namespace rocmcheck
