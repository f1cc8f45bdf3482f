#pragma once

#include "knowledge/knowledge.hpp"
#include "model/facts.hpp"
#include "probes/install/requested.hpp"

namespace rocmcheck {

// Works out what a requirement names, and reads it if it is on this machine. Nothing if its marker rules it out.
// `is_operand`: it was given to rocmcheck and not to an installer, so a folder's bare name and a repository's plain
// URL are taken for what they mean.
Result<std::optional<InstallTarget>> probe_target(const Host& host, const Knowledge& knowledge, const Facts& facts,
                                                  const RequestedItem& item, bool is_operand);

}  // namespace rocmcheck
