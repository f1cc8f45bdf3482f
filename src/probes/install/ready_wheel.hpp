#pragma once

#include "host/host.hpp"
#include "knowledge/knowledge.hpp"
#include "model/facts.hpp"

namespace rocmcheck {

// Reads the libraries in a wheel, in place.
Result<ReadyWheel> read_ready_wheel(const Host& host, const std::string& path, WheelPlace place);

// Gives each target the wheel that the installer will take from a --find-links folder or, if `cache` is given, from
// its earlier builds.
void find_ready_wheels(const Host& host, const Knowledge& knowledge, const std::optional<std::string>& cache,
                       Facts& facts);

}  // namespace rocmcheck
