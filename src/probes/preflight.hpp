#pragma once

#include "formats/install/installer_line.hpp"
#include "host/host.hpp"
#include "knowledge/knowledge.hpp"
#include "model/facts.hpp"

namespace rocmcheck {

// With `saved`, the facts are of another machine, and only the targets' own files are read here.
enum class MachineFacts : std::uint8_t { probed, saved };

// Adds facts.preflight for a command, or for bare targets as Installer::none, to a surveyed machine's facts.
// The error is for a target, a requirements file or a project that cannot be read.
Result<void> probe_preflight(const Host& host, const Knowledge& knowledge, const InstallerLine& line,
                             MachineFacts machine, Facts& facts);

}  // namespace rocmcheck
