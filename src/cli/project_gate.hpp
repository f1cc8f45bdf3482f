#pragma once

// A project's own gate, from rocmcheck.toml or pyproject.toml.

#include "cli/session.hpp"
#include "formats/configuration.hpp"

namespace rocmcheck {

// --config's file, or the nearest one from the working folder up to the top of the repository.
// With none, and for a command that has no gate, every setting is empty.
Result<Configuration> find_configuration(const std::string& command, const Arguments& arguments, const Host& caller);

// Fills the settings that no option gave. A wrong value is an error even so, with its file and line.
Result<void> apply_configuration(const Configuration& configuration, Session& session);

// What is wrong with an arch, or an ID[:SUBJECT], that the rule data does not know.
Result<void> check_arch(const TargetId& arch, const Knowledge& knowledge);
Result<void> check_selector(const std::string& selector, const Knowledge& knowledge);

}  // namespace rocmcheck
