#pragma once

#include "knowledge/knowledge.hpp"
#include "model/facts.hpp"
#include "probes/machine/folders.hpp"

namespace rocmcheck {

// Picks the install as torch's extension builder does, unless one is given. Then finds the others, and the ways by
// which a build or a program could come to them.
void probe_rocm(Folders& folders, const Knowledge& knowledge, const std::optional<std::string>& given, Facts& facts);

// Corrects the loader's route once facts.loading shows where torch's own RPATH or RUNPATH leads.
void probe_loaded_rocm(Folders& folders, Facts& facts);

}  // namespace rocmcheck
