#pragma once

#include "rules/install/plan.hpp"

namespace rocmcheck {

// Of what `check` finds, those that bear on this install. What the command itself cures is left out, and so are the
// faults of installed packages, which matter only to a command that keeps them.
std::vector<Finding> findings_in_scope(const Context& context, const InstallPlan& plan, std::vector<Finding> findings);

// The worst that a gap in ROCm can be for a target: less than an error if it may not compile anything at install time.
Severity weight_of_toolchain(const InstallCommand& command, const PlannedTarget& planned);

// Those that are faults of a target's installed copy.
std::vector<Finding> faults_of_installed(const Forecast& forecast, std::vector<Finding> findings);

}  // namespace rocmcheck
