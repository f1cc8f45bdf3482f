#pragma once

#include "render/problems.hpp"

namespace rocmcheck {

// GitHub takes 65,536 characters in an issue. This leaves room for the reporter's own words.
inline constexpr std::size_t longest_markdown = 60'000;

// A short summary, with the evidence and the environment folded away.
std::string render_markdown(const Report& report, const TextParts& parts);

// A fenced block of at most about `limit` bytes. It says how many lines it left out.
std::string limited_block(std::string_view text, std::size_t limit);

}  // namespace rocmcheck
