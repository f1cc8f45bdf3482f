#pragma once

#include "host/host.hpp"
#include "knowledge/knowledge.hpp"
#include "model/facts.hpp"

namespace rocmcheck {

// For each installed package, something that changes when it is installed again.
using InstallStamps = std::map<std::string, std::string>;

InstallStamps stamp_packages(const Facts& facts);

// Gives `after` the preflight of `before`, with what the command changed as its outcome.
CommandOutcome& record_changes(const Host& host, const Knowledge& knowledge, const Facts& before,
                               const InstallStamps& stamps, Facts& after);

}  // namespace rocmcheck
