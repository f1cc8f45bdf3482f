#pragma once

#include "render/problems.hpp"

namespace rocmcheck {

// GitHub takes an annotation's file relative to the top of the repository.
struct Checkout {
  std::string top;
  std::string working_folder;
};

// Workflow commands: one annotation for each problem, and one for each further line of the checkout that it cites.
std::string render_github(const Report& report, const TextParts& parts, const Gate& gate, const Checkout& checkout);

}  // namespace rocmcheck
