#pragma once

// The user who is judged, and what they may open.

#include "host/host.hpp"
#include "model/facts/machine.hpp"

namespace rocmcheck {

// Fills the user's name and whether they are root.
void probe_account(const Host& host, Machine& machine);

// A capture that holds /proc/self/status is judged for the user recorded there. Anything else, for the caller.
HostResult<void> user_access(const Host& host, std::string_view path, Access wanted);

DeviceFile probe_device_file(const Host& host, const Machine& machine, const std::string& path);

}  // namespace rocmcheck
