#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "model/facts/installer.hpp"

namespace rocmcheck {

struct OptionSpelling {
  std::string name;   // The first of its spellings.
  Strings spellings;  // Without dashes. A single character is a short option.
  bool takes_value = false;
};

// Every option of that installer, as of pip 26.3 and uv 0.13, with those that older releases had.
const std::vector<OptionSpelling>& options_of(Installer installer);

}  // namespace rocmcheck
