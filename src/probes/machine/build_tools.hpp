#pragma once

#include "host/host.hpp"
#include "model/facts/machine.hpp"

namespace rocmcheck {

// The gcc, clang, cmake and ninja on PATH.
std::vector<BuildTool> find_build_tools(const Host& host);

}  // namespace rocmcheck
