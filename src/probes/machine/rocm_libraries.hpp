#pragma once

#include "model/facts.hpp"
#include "probes/machine/folders.hpp"

namespace rocmcheck {

struct FoundLibrary {
  std::string path;
  std::string reason;  // "torch's own", "LD_LIBRARY_PATH"
};

// The copy of a ROCm library, named as "librocblas.so", that a program of the judged Python would load. It is exact
// once facts.loading has torch. Otherwise it follows the loader's order, whatever number a file's soname has.
std::optional<FoundLibrary> find_rocm_library(Folders& folders, const Facts& facts, std::string_view name);

// Two of its steps.
std::optional<FoundLibrary> find_loaded_by_torch(const Facts& facts, std::string_view name);
std::optional<FoundLibrary> find_on_library_path(Folders& folders, std::string_view name);

}  // namespace rocmcheck
