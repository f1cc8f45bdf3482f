#pragma once

#include <string_view>
#include <vector>

#include "util/strings.hpp"

namespace rocmcheck {

inline constexpr std::size_t shortest_keyword = 3;

// Every match of one alternative of a pattern holds a word from each of these sets. The rarest-looking set is first.
// An alternative with no set must be tried on every line.
using KeywordChoices = std::vector<Strings>;

// For each top-level alternative of an RE2 pattern, the lower-case words that its matches must hold.
// RE2 can work these out too, but only by compiling the pattern, and compiling all would take most of a short run.
std::vector<KeywordChoices> required_keywords(std::string_view pattern);

}  // namespace rocmcheck
