#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "model/text.hpp"
#include "util/reflect.hpp"

namespace rocmcheck {

// What a signature's match says about the run.
//   failure  a message that a diagnosis can explain
//   clue     context, which may stand on any line, even quoted source
//   error    any error at all, for when no diagnosis applies
//   summary  a tool's report that a step failed, which is never the cause
//   start    a build began; if `success` follows with no summary between, its errors were decoys
//   prompt   the user typed a command, so what came before is another run
//   noise    a harmless line that looks like a failure
ROCMCHECK_ENUM(SignalRole, failure, clue, error, summary, start, success, prompt, noise)

// The first line on which a signature matched with these captures.
struct Signal {
  std::string name;
  SignalRole role = SignalRole::failure;
  std::uint64_t line = 0;
  Text text;
  std::map<std::string, Text> values;
  std::uint64_t count = 1;
  bool in_warning = false;  // The program went on after it.
  ROCMCHECK_FIELDS(name, role, line, text, values, count, in_warning)
};

struct Log {
  Path path;
  std::uint64_t lines = 0;
  bool command_failed = false;  // Known from its exit status, whatever the log says.
  std::vector<Signal> signals;  // In the order of their lines.
  ROCMCHECK_FIELDS(path, lines, command_failed, signals)
};

}  // namespace rocmcheck
