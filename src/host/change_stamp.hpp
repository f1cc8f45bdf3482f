#pragma once

#include <string>

namespace rocmcheck {

// Differs once the file or folder has been replaced or written, even within a second. Empty if it is not there.
std::string change_stamp(const std::string& path);

}  // namespace rocmcheck
