#pragma once

#include <string>

#include "host/file.hpp"
#include "util/result.hpp"
#include "util/strings.hpp"

namespace rocmcheck {

// A new log file that only its owner can read, in the first of the folders that can be made and written.
Result<File> create_log(const Strings& folders);
// The log file that the user named. It is replaced.
Result<File> create_log_at(const std::string& path);

}  // namespace rocmcheck
