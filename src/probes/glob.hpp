#pragma once

#include "host/host.hpp"

namespace rocmcheck {

// The paths below `folder` that match a pattern with `*` and `?`, sorted. `folder` itself is taken literally, and an
// absolute pattern replaces it. The parts after the last wildcard are not checked to exist.
Strings expand_glob(const Host& host, std::string_view folder, std::string_view pattern);

}  // namespace rocmcheck
