#pragma once

#include "host/host.hpp"
#include "model/facts.hpp"

namespace rocmcheck {

// Fills facts.python and facts.packages from files alone. Fails only if `named`, from --python, is no environment.
Result<void> probe_python(const Host& host, const std::optional<std::string>& named, Facts& facts);

}  // namespace rocmcheck
