#pragma once

#include <cstdint>
#include <functional>
#include <optional>

#include "formats/source/tokens.hpp"

namespace rocmcheck::source {

// A value in an #if, or nothing if it is not known.
using Number = std::optional<std::int64_t>;

// Evaluates an #if whose macros are expanded. `value_of` gives the value of each name that is left.
// Not knowing spreads as far as it must: `0 && X` is 0 whatever X is. A malformed condition is not known.
Number evaluate_condition(TokenSpan tokens, const std::function<Number(const Token&)>& value_of);

}  // namespace rocmcheck::source
