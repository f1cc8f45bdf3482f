#pragma once

// What the rules about devices share.

#include "model/gpu_choice.hpp"
#include "rules/context.hpp"

namespace rocmcheck {

inline constexpr std::string_view verify_gpu = "rocmcheck --require-gpu";

// A build host needs no GPU, so there it is a note. With --require-gpu, it is an error when no GPU is usable.
Severity device_severity(const Facts& facts, Severity usual);

// "gfx90a (MI210)"
std::string describe_gpu(const Gpu& gpu);
std::string describe_gpu(const PciGpu& gpu);

// "NAME=value", as it would be typed.
Evidence variable_evidence(const Facts& facts, const std::string& name);
std::string unset_command(const Strings& variables);

// Whether torch, or the rocBLAS that it loads, was seen to have or to lack code for a processor.
std::optional<Evidence> lack_of_code(const Context& context, const std::string& processor);
bool torch_has_code(const Context& context, const std::string& processor);

}  // namespace rocmcheck
