#pragma once

#include "host/host.hpp"
#include "model/facts/binary.hpp"

namespace rocmcheck {

// Finds a split library's archives where HIP looks for them, and gives it their bundles. Other binaries stay as they
// are. A damaged archive is an error.
Result<void> link_installed_kpack_archives(const Host& host, Binary& library);

}  // namespace rocmcheck
