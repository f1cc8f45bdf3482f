#pragma once

// What follows from the GPUs and the variables alone. Nothing is read, so it can be redone for a saved report.

#include "knowledge/knowledge.hpp"
#include "model/facts.hpp"

namespace rocmcheck {

// Fills in what HIP will make of each GPU: whether it is visible, its numbers, and its target after an override.
void apply_gpu_variables(const Knowledge& knowledge, Facts& facts);

// Sets the targets unless some were given: the wanted GPUs, PYTORCH_ROCM_ARCH, Cray's module, then GPUs with no driver.
void choose_default_targets(const Knowledge& knowledge, Facts& facts);

}  // namespace rocmcheck
