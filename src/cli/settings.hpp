#pragma once

#include "cli/command.hpp"
#include "model/target_id.hpp"
#include "util/reflect.hpp"
#include "util/shell.hpp"

namespace rocmcheck {

ROCMCHECK_ENUM(Format, text, json, markdown, github, junit)
ROCMCHECK_ENUM(FailLevel, error, warning, never)

// The shared options, parsed, over the project's configuration.
struct Settings {
  std::optional<std::string> python;
  std::optional<std::string> rocm;
  std::optional<std::string> root;
  std::optional<std::string> from;
  std::vector<TargetId> archs;             // From --arch.
  std::vector<TargetId> configured_archs;  // From the project's configuration.
  Assignments variables;
  bool require_gpu = false;
  Strings require_hip;
  FailLevel fail_on = FailLevel::error;
  bool strict = false;
  Strings ignored;
  std::optional<Format> format;
  std::optional<std::string> output;
  bool redact = true;
  Strings rule_folders;
};

Result<Settings> read_settings(const Arguments& arguments);

}  // namespace rocmcheck
