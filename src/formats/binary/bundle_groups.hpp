// Gathers a file's bundles into the groups and totals of its Binary.
#pragma once

#include "model/facts/binary.hpp"

namespace rocmcheck {

// Counts one bundle, and returns the group that it joined or started. Throws FormatError past a limit.
BundleGroup& add_bundle(Binary& binary, BundleGroup bundle);

// Call after the last bundle.
void sum_up_bundles(Binary& binary);

// A target as a binary names it. Throws FormatError for one that is not well formed.
TargetId parse_built_target(std::string_view text);

}  // namespace rocmcheck
