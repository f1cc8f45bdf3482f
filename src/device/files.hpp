#pragma once

#include <string>
#include <string_view>

namespace rocmcheck::device {

// Both throw a Failure.
std::string read_file(const std::string& path);
void write_file(const std::string& path, std::string_view bytes);

}  // namespace rocmcheck::device
