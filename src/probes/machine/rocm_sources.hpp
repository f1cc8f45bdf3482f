#pragma once

// Where ROCm comes from on this machine, other than a folder of its own.

#include "model/facts.hpp"
#include "probes/machine/folders.hpp"

namespace rocmcheck {

// The rocm-sdk wheels in the judged Python environment.
std::optional<PipSdk> find_pip_sdk(Folders& folders, const Facts& facts);
// Environment modules along MODULEPATH, oldest first.
std::vector<Text> find_rocm_modules(Folders& folders);
// AMD's repositories that apt, dnf or zypper has enabled.
std::vector<RocmRepository> find_rocm_repositories(Folders& folders);

}  // namespace rocmcheck
