#pragma once

#include "model/facts.hpp"
#include "probes/machine/folders.hpp"

namespace rocmcheck {

// The GPUs for which the rocBLAS and hipBLASLt that torch loads have kernel files.
void probe_blas(Folders& folders, Facts& facts);

}  // namespace rocmcheck
