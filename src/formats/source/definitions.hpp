#pragma once

// Where a project's code meets what HIP defines otherwise than CUDA. Each function takes live code.

#include "formats/source/live_code.hpp"

namespace rocmcheck::source {

// The lines of the function of this name that is defined or declared on that line.
std::optional<Span> definition_on_line(std::string_view code, std::string_view name, std::size_t line);

// The lines of the arithmetic operators on CUDA's vector types that work on each component alone, as HIP's do.
// Neighbours are joined.
std::vector<Span> componentwise_operators(std::string_view code);

// CUDA fills up a short list such as float3{1} with zeros, and HIP repeats the value or refuses. These add the zeros.
Replacements fill_short_vectors(std::string_view code);

}  // namespace rocmcheck::source
