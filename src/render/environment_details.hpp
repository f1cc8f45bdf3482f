#pragma once

#include "model/facts.hpp"

namespace rocmcheck {

struct DetailSection {
  std::string label;
  std::string text;  // Printable lines.
};

// What a maintainer would ask torch's collect_env for, under its labels where it has one. No section is empty.
std::vector<DetailSection> environment_details(const Facts& facts);

}  // namespace rocmcheck
