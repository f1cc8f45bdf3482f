#pragma once

#include "host/host.hpp"
#include "knowledge/knowledge.hpp"
#include "model/facts/install_target.hpp"

namespace rocmcheck {

// These fill in what the files say of the target: its name, version, profile, dependencies and `source`.
// The error is for a source that no installer could take either.
Result<void> read_source_folder(const Host& host, const Knowledge& knowledge, const std::string& folder,
                                InstallTarget& target);
Result<void> read_sdist(const Host& host, const Knowledge& knowledge, const std::string& path, InstallTarget& target);

// The name, version and dependencies in a wheel's METADATA.
Result<void> read_wheel_metadata(const Host& host, const std::string& path, InstallTarget& target);

}  // namespace rocmcheck
