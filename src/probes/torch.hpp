#pragma once

#include "host/host.hpp"
#include "knowledge/knowledge.hpp"
#include "model/facts.hpp"

namespace rocmcheck {

// Fills facts.torch from the files of the torch that Python would import.
void probe_torch(const Host& host, Facts& facts);

// Adds torchvision, torchaudio and triton. Runs after probe_extensions, whose libraries tell their variant.
void probe_companions(const Host& host, const Knowledge& knowledge, Facts& facts);

}  // namespace rocmcheck
