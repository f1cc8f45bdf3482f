#pragma once

#include "host/host.hpp"
#include "model/facts.hpp"

namespace rocmcheck {

// What setuptools left in a project's build/ for this Python, and which of its inputs have changed since.
std::optional<EarlierBuild> probe_earlier_build(const Host& host, const Facts& facts, const std::string& project);

}  // namespace rocmcheck
