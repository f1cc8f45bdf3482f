#pragma once

#include <string>

#include "knowledge/knowledge.hpp"
#include "model/facts/log.hpp"

namespace rocmcheck {

// Reads a log that the user named, where "-" is standard input. A long read shows its progress on a terminal.
Result<Log> read_log(const Knowledge& knowledge, const std::string& path);

}  // namespace rocmcheck
