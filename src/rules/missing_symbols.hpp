#pragma once

#include "rules/load_owner.hpp"

namespace rocmcheck {

// extension-torch-abi and library-symbol-missing
void judge_missing_symbols(const Context& context, const LoadOwner& owner, Judgement& judgement);

}  // namespace rocmcheck
