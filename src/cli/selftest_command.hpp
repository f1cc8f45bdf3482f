#pragma once

#include "cli/session.hpp"
#include "model/facts.hpp"

namespace rocmcheck {

// Runs the selftest for another command, on facts from survey(), with its progress on standard error.
Result<void> add_selftest(const Session& session, Facts& facts);

}  // namespace rocmcheck
