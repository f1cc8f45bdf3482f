#pragma once

#include "formats/install/installer_line.hpp"
#include "host/host.hpp"
#include "model/facts.hpp"

namespace rocmcheck {

// The folder that the command works in, which uv's --directory moves.
std::string command_folder(const Host& host, const InstallerLine& line);

// The interpreter or environment that the command will install into, if it is there and the command tells.
std::optional<std::string> environment_of(const Host& host, const InstallerLine& line);

// What the installer's configuration files and variables set, weakest first.
std::vector<InstallerOption> configured_options(const Host& host, const InstallerLine& line, Installer installer,
                                                const Facts& facts);

// Where the installer keeps the wheels that it built.
std::optional<std::string> cache_folder(const Host& host, const InstallCommand& command);

}  // namespace rocmcheck
