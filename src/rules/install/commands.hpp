#pragma once

#include "rules/install/recipe.hpp"

namespace rocmcheck {

// Packages that one installer command can take together.
struct Batch {
  std::vector<const Recipe*> recipes;
  Assignments variables;
};

// As few batches as their variables, indexes and flags allow, in the recipes' order.
std::vector<Batch> batches_of(const std::vector<Recipe>& recipes, bool by_uv);

// The variables of a batch's command: the user's own that do no harm, then the recipes', then the number of jobs.
Assignments batch_variables(const InstallCommand& command, const Batch& batch);

// The commands that install a batch. Only a recipe with steps of its own has more than one.
// `requirement_files`, if any, stand for the targets that were listed in files.
Strings batch_commands(const Facts& facts, const InstallCommand& command, const Batch& batch,
                       const std::vector<Path>& requirement_files = {});

// What the recipes need done first: sources fetched and prepared, and build requirements installed.
Strings preparing_commands(const Facts& facts, const InstallCommand& command, const std::vector<Recipe>& recipes);

// With the installer that the user chose, and the options that say where it installs and what from.
std::string carrying_command(const Facts& facts, const InstallCommand& command, const Strings& arguments,
                             const Assignments& variables = {});

// Keeps the user's wish to upgrade or reinstall a package that is installed.
void add_replacing_flags(const InstallCommand& command, const std::string& name, Strings& flags);

}  // namespace rocmcheck
