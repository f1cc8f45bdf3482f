#pragma once

#include "rules/install/forecast.hpp"

namespace rocmcheck {

// How surely the installer will leave the installed copy as it is, or nothing if it will replace it.
std::optional<Confidence> will_keep_installed(const InstallCommand& command, const Forecast& forecast);

// Whether the command shows that the user expects a build.
bool asks_for_build(const InstallCommand& command, const Forecast& forecast);

}  // namespace rocmcheck
