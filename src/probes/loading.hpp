#pragma once

#include "host/host.hpp"
#include "knowledge/knowledge.hpp"
#include "model/facts.hpp"

namespace rocmcheck {

// Resolves the libraries in facts.packages as the loader would. Runs last.
void probe_loading(const Host& host, const Knowledge& knowledge, Facts& facts);

}  // namespace rocmcheck
