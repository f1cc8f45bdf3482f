#pragma once

#include <string>
#include <string_view>

namespace rocmcheck {

// The line without colour codes (also as copy and paste mangles them), control characters and box drawing, and with
// plain quotes. It points into `line` when there is nothing to change, and into `storage` otherwise.
std::string_view clean_log_line(std::string_view line, std::string& storage);

}  // namespace rocmcheck
