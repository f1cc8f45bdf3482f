#pragma once

#include <cstddef>
#include <string_view>

namespace rocmcheck {

// The width at which a terminal cut the lines of this text, or 0 if it shows no sign of that.
std::size_t guess_wrap_width(std::string_view text);

// Whether a terminal of that width may have cut this line, so that it goes on in the next.
bool fills_width(std::string_view line, std::size_t width);

}  // namespace rocmcheck
