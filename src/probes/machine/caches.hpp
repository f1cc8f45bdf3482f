#pragma once

#include "host/host.hpp"
#include "model/facts.hpp"

namespace rocmcheck {

// MIOpen's folders that cannot be written, and locks that were left in torch's extension cache.
void probe_caches(const Host& host, Facts& facts);

}  // namespace rocmcheck
