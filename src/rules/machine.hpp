#pragma once

#include "rules/context.hpp"

namespace rocmcheck {

// The GPUs, the driver and the ROCm installs. When facts.preflight is set, a missing ROCm is always an error.
void judge_machine(const Context& context, Judgement& judgement);

// What torch.cuda.is_available() would say, as far as files tell. What could not be checked is taken to work.
bool has_usable_gpu(const Facts& facts);

// rocm-component-missing, for those of the components that the chosen install was seen to lack the headers of, or
// the files of when they have no headers. `needed_by` is a package's name, and the finding's subject.
std::optional<Finding> missing_components(const Context& context, const Strings& ids, const std::string& needed_by);

}  // namespace rocmcheck
