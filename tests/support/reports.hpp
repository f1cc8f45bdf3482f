#pragma once

#include "model/report.hpp"
#include "support/command.hpp"
#include "support/sandbox.hpp"

namespace rocmcheck::test {

// SEVERITY:ID:CONFIDENCE of each finding in order, with the index of its cause if it has one.
Strings verdicts(const Outcome& outcome);

// A synthetic machine: eight MI210s, ROCm 6.2.4, and a ROCm torch in a venv in a user's home. It has no findings.
Report sample_report(const std::string& host = "node001");
// Saves it, and returns the path.
std::string save(const Sandbox& box, std::string_view name, const Report& report);

// Runs a bash command in which "$0" is the built program.
Outcome shell(const std::string& command, const RunOptions& options = {});

}  // namespace rocmcheck::test
