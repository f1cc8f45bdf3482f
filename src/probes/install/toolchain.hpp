#pragma once

#include "host/host.hpp"
#include "knowledge/knowledge.hpp"
#include "model/facts.hpp"

namespace rocmcheck {

// Finds the compilers and headers that a build needs, and asks hipcc what it would do for these targets, without
// compiling anything. Under --root it reads files only.
Toolchain probe_toolchain(const Host& host, const Strings& targets, Facts& facts);

CmakeSearch probe_cmake_search(const Host& host, const Knowledge& knowledge, const Facts& facts);

}  // namespace rocmcheck
