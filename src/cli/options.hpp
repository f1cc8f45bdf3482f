#pragma once

#include "cli/command.hpp"

namespace rocmcheck {

// The options that mean the same in every command that has them.
std::vector<Option> shared_option_table();

// Every command has these: --rules, --color, --verbose.
Strings universal_options();
// For a command that gives findings: the formats, -o and the gate. `more` is added.
Strings finding_options(const Strings& more = {});
// For a command that judges a machine: those, and --python, --rocm, --arch, --root, --env, --from and --require-*.
Strings machine_options();

}  // namespace rocmcheck
