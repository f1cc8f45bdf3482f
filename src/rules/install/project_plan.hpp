#pragma once

#include "rules/install/plan.hpp"

namespace rocmcheck {

// In a uv project the plan is an edit of pyproject.toml and a `uv add` or `uv sync`, since only those last.
void add_project_steps(const Context& context, const InstallCommand& command, const std::vector<Recipe>& recipes,
                       InstallPlan& plan);

// Ties the project's torch to a ROCm index.
Fix project_torch_fix(const Context& context);

// Whether uv.lock holds a torch that is not a ROCm build.
bool locks_other_torch(const UvProject& project);

}  // namespace rocmcheck
