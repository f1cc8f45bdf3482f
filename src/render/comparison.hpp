#pragma once

#include "model/comparison.hpp"
#include "render/style.hpp"

namespace rocmcheck {

enum class Extent : std::uint8_t { what_matters, all };

std::string render_comparison_text(const Comparison& comparison, const TextStyle& style, Extent extent);
std::string render_comparison_markdown(const Comparison& comparison, Extent extent);
std::string render_comparison_json(const Comparison& comparison);

}  // namespace rocmcheck
