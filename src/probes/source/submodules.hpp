#pragma once

#include "formats/source/project.hpp"
#include "model/facts/source_scan.hpp"

namespace rocmcheck::source {

// The submodules that hold no file. `required` are those that the package's profile names.
std::vector<EmptySubmodule> find_empty_submodules(const ProjectFiles& tree, const Strings& required);

// Whether a header that was not found would be looked for in this submodule.
bool would_hold(const EmptySubmodule& submodule, const Token& header, const GpuExtension& extension);

// Whether setup.py runs `git submodule update` itself.
bool fetches_submodules(const ProjectFiles& tree);

}  // namespace rocmcheck::source
