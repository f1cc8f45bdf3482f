#pragma once

// Files of one setting a line, as under /proc and /sys, in /etc/os-release and in version headers.

#include <cstdint>
#include <optional>
#include <string_view>

namespace rocmcheck {

// The value on the first line of the form `KEY value`, `KEY=value` or `KEY: value`, without quotes around it.
std::optional<std::string_view> setting_in(std::string_view text, std::string_view key);
// The first word of that value, in decimal.
std::optional<std::uint64_t> number_in(std::string_view text, std::string_view key);

}  // namespace rocmcheck
