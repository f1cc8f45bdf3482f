#pragma once

#include "formats/source/live_code.hpp"

namespace rocmcheck::source {

// hipify rewrites each <<<...>>> by its characters alone, and spoils some. clang needs no such help, so these edits
// split the <<< of those launches with a backslash, which hides them from hipify and from no compiler. A size in
// braces only becomes a dim3(), after which the launch may need another pass.
Replacements repair_launches(std::string_view text);

}  // namespace rocmcheck::source
