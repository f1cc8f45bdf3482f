#pragma once

#include "host/host.hpp"
#include "model/facts/machine.hpp"

namespace rocmcheck {

// The operating system, the container, the user, the processor, the memory and the build tools.
void probe_system(const Host& host, Machine& machine);

// The type of the file system that holds a path, such as "nfs4". Empty when it is not known.
std::string file_system_of(const Host& host, std::string_view path);
bool is_network_file_system(std::string_view type);

}  // namespace rocmcheck
