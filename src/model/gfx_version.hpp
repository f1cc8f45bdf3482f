#pragma once

// A processor's name and its version numbers: gfx90a is 9.0.10.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace rocmcheck {

inline constexpr std::string_view gfx_override_variable = "HSA_OVERRIDE_GFX_VERSION";

// From KFD's gfx_target_version: 90010 gives gfx90a.
std::string processor_of_target_version(std::uint64_t version);
// Nothing for a value that the HSA runtime refuses.
std::optional<std::string> processor_of_override(std::string_view value);
// "9.0.10" for gfx90a, and nothing for a name of another form.
std::optional<std::string> override_for_processor(std::string_view processor);

}  // namespace rocmcheck
