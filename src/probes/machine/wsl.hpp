#pragma once

#include "model/facts.hpp"
#include "probes/machine/folders.hpp"

namespace rocmcheck {

// Sets machine.wsl and returns true under WSL, where sysfs shows no GPU and /dev/dxg takes the place of /dev/kfd.
bool detect_wsl(const Host& host, Facts& facts);

// Whether the HSA runtime in use can reach /dev/dxg.
void probe_wsl_runtime(Folders& folders, Facts& facts);

}  // namespace rocmcheck
