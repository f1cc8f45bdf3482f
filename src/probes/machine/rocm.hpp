#pragma once

#include "knowledge/knowledge.hpp"
#include "model/facts.hpp"
#include "probes/machine/folders.hpp"

namespace rocmcheck {

// Picks the install as torch's extension builder does, unless one is given. Then finds the others, and the ways by
// which a build or a program could come to them.
void probe_rocm(Folders& folders, const Knowledge& knowledge, const std::optional<std::string>& given, Facts& facts);

}  // namespace rocmcheck
