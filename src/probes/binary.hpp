#pragma once

#include "host/host.hpp"
#include "model/facts/binary.hpp"

namespace rocmcheck {

// A library, program, object file, static library or code object, whatever its name. A split library gets the targets
// of its kpack archives. The error, "PATH: reason", means unreadable, damaged or not a binary: never "no GPU code".
Result<Binary> probe_binary(const Host& host, std::string_view path);

// For a file that is named like a shared library. Nothing if it is a linker script.
Result<std::optional<Binary>> probe_shared_library(const Host& host, std::string_view path);

}  // namespace rocmcheck
