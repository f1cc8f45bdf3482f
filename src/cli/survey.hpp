#pragma once

#include "cli/session.hpp"
#include "model/facts.hpp"

namespace rocmcheck {

// The facts about the machine and its Python environment: from --from's report, or else from the probes.
// The options' targets and requirements are in them.
Result<Facts> survey(const Session& session);

// For a command that probes no machine: facts that hold only the options' targets and requirements.
Facts requested_facts(const Session& session);

}  // namespace rocmcheck
