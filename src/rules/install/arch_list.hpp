#pragma once

#include "rules/install/forecast.hpp"

namespace rocmcheck {

// Why the package cannot use this list of targets, if it cannot.
std::optional<std::string> fault_in_arch_list(const Context& context, const std::string& list, const ArchRule& rule);

// Those that hipcc said it does not know.
std::vector<RefusedTarget> refused_among(const Facts& facts, const std::vector<TargetId>& targets);

// From 2.12, torch's default is the visible GPUs, and no longer all that it has code for.
bool torch_looks_for_gpu(const Facts& facts);

// The wanted processors that the package does not support.
Strings unsupported_targets(const Context& context, const Forecast& forecast);

}  // namespace rocmcheck
