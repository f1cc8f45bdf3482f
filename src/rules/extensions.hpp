#pragma once

#include "rules/context.hpp"

namespace rocmcheck {

// Whether each installed package has the GPU code that it should. A package is judged whole, never file by file.
void judge_extensions(const Context& context, Judgement& judgement);
// The same for one package, installed or not, whose libraries are in facts.binaries.
void judge_package(const Context& context, const Package& package, Judgement& judgement);

}  // namespace rocmcheck
