#pragma once

#include "host/host.hpp"
#include "knowledge/knowledge.hpp"
#include "model/facts/binary.hpp"

namespace rocmcheck {

// Whether a package's libraries call torch without naming its libraries. The linker drops those names when none of the
// symbols is in them, as with another C++11 ABI. Only the first few C++ libraries are looked at.
bool imports_torch_symbols(const Host& host, const Knowledge& knowledge, const std::vector<Binary>& libraries);

}  // namespace rocmcheck
