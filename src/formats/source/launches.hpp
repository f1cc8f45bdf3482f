#pragma once

#include "formats/source/live_code.hpp"

namespace rocmcheck::source {

// hipify rewrites each <<<...>>> by its characters alone, and spoils some. clang needs no such help, so these edits
// split the <<< of those launches with a backslash, which hides them from hipify and from no compiler.
Replacements hide_launches_from_hipify(std::string_view text);

}  // namespace rocmcheck::source
