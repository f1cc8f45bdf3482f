#pragma once

#include <string>
#include <string_view>

namespace rocmcheck::test {

// Fails unless this file of the repository holds the text. With ROCMCHECK_UPDATE=1, it writes the file instead.
void check_recorded(std::string_view relative_path, const std::string& text);

}  // namespace rocmcheck::test
