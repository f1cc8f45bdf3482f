#pragma once

#include <string>

#include "host/file.hpp"
#include "util/result.hpp"
#include "util/shell.hpp"

namespace rocmcheck {

struct CommandEnd {
  int status = 0;            // As a shell gives it: 128 + the signal for a killed command.
  bool interrupted = false;  // A signal was sent to the command or to this process.
  bool log_complete = true;
};

// Runs the words, through no shell, with the variables added to the caller's. The command keeps standard input. Its
// output and errors reach ours as they come, a terminal stays a terminal, and both go to the log too. Signals sent to
// this process go on to the command.
Result<CommandEnd> run_passing_through(const std::string& program, const Strings& words, const Assignments& variables,
                                       const File& log);

}  // namespace rocmcheck
