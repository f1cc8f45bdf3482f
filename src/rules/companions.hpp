#pragma once

#include "rules/context.hpp"

namespace rocmcheck {

// torch-companion-mismatch: torchvision and torchaudio against torch.
void judge_companions(const Context& context, Judgement& judgement);

}  // namespace rocmcheck
