#pragma once

#include "knowledge/torch_releases.hpp"
#include "rules/context.hpp"

namespace rocmcheck {

// The ROCm release that would compile an extension.
std::optional<Version> system_rocm(const Facts& facts);

struct WheelChoice {
  const TorchRelease* release = nullptr;
  Version rocm;
};

// pytorch.org's best wheel among those for this Python with code for every target. In order, it prefers this
// machine's major version of ROCm, since extensions are compiled with that, the installed torch's version, and new
// ones.
std::optional<WheelChoice> choose_torch_wheel(const Context& context);

// Installs a ROCm torch that suits this machine, with the companions that are installed now.
Fix rocm_torch_fix(const Context& context);

// AMD's own torch, which has device wheels for more GPUs than pytorch.org's.
Fix amd_torch_fix(const Context& context);

// The pip options that name where the installed ROCm torch came from, if its version tells.
std::optional<Strings> installed_torch_index(const Context& context);

}  // namespace rocmcheck
