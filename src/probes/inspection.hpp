#pragma once

#include "formats/binary/offload_bundle.hpp"
#include "host/host.hpp"
#include "model/facts.hpp"

namespace rocmcheck {

// Reads files, archives and folders into facts.binaries and facts.inspection. A named path that is unreadable or
// damaged is an error. Damage inside a folder is recorded, and the rest is still read.
Result<void> probe_inspection(const Host& host, const Strings& paths, ReadDepth depth, Facts& facts);

}  // namespace rocmcheck
