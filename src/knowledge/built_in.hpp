#pragma once

#include <span>
#include <string_view>

namespace rocmcheck {

struct EmbeddedFile {
  std::string_view path;
  std::string_view text;
};

// The files of rules.d, sorted by their path under it. The build generates the definition.
std::span<const EmbeddedFile> built_in_rule_files();

}  // namespace rocmcheck
