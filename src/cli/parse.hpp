#pragma once

#include "cli/command.hpp"

namespace rocmcheck {

struct Invocation {
  Command command;
  bool command_was_named = false;
  Arguments arguments;  // --help and --version are among the options.
};

// `words` leaves out the program's name. With no command among them, it is `check`.
Result<Invocation> parse_command_line(const Strings& words);

}  // namespace rocmcheck
