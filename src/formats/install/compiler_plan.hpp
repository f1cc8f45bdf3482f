#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "util/strings.hpp"

namespace rocmcheck {

// What clang's driver prints for `-v -###`: the commands that it would run, and why it would not.
struct CompilerPlan {
  std::optional<std::string> version_line;
  std::optional<std::string> selected_gcc;
  Strings include_folders;
  Strings errors;  // What follows "error: ".
  bool has_commands = false;
};

CompilerPlan parse_compiler_plan(std::string_view output);

}  // namespace rocmcheck
