#pragma once

#include "host/host.hpp"
#include "model/facts.hpp"

namespace rocmcheck {

// The libamdhip64 that torch would load. Without a ROCm torch: that of --rocm, of LD_LIBRARY_PATH, or of an install.
std::optional<HipRuntime> choose_hip_runtime(const Host& host, const Facts& facts, bool rocm_was_named);

// The libhiprtc beside a runtime, or else the runtime itself, which holds hiprtc in early releases.
std::string hiprtc_for(const Host& host, const std::string& runtime);

}  // namespace rocmcheck
