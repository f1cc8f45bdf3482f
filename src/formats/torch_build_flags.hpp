#pragma once

#include "util/strings.hpp"

namespace rocmcheck {

// The options that torch gives hipcc for every extension, less folders and targets, from the text of
// torch/utils/cpp_extension.py. Empty if it does not define them as any known release does.
Strings parse_torch_hip_flags(std::string_view cpp_extension);

// Whether a word survives hipcc, which joins its arguments and hands them to a shell.
bool is_safe_for_hipcc(std::string_view word);

}  // namespace rocmcheck
