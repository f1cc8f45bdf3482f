#pragma once

#include "util/shell.hpp"
#include "util/value.hpp"

namespace rocmcheck::test {

struct RunOptions {
  Assignments variables;
  std::string input;
  std::string folder = "/";
};

struct Outcome {
  int status = 0;  // 128 + the signal for a killed program.
  std::string output;
  std::string errors;
  Value json;  // The output, when it is JSON.

  // The ids of the errors and warnings, in order.
  Strings problems() const;
  // The ids of all findings, and of the unchecked entries.
  Strings finding_ids() const;
  Strings unchecked_ids() const;
  // The first finding with this id. Fails the test if there is none.
  const Value& finding(std::string_view id) const;
  // That finding's fix commands, one a line.
  std::string fix(std::string_view id) const;
};

// Programs start with PATH=/usr/bin:/bin and no other variable of the caller's, but for those that reach package
// indexes.
Outcome run(const Strings& words, const RunOptions& options = {});
// Fails the test, showing the output, unless the program exits with 0.
Outcome must_run(const Strings& words, const RunOptions& options = {});

// The built program. JSON that it prints must be valid under the schema.
Outcome rocmcheck(const Strings& arguments, const RunOptions& options = {});
// With --json. Fails the test unless it gives a report.
Outcome rocmcheck_json(Strings arguments, const RunOptions& options = {});
// Fails the test unless the program gives exit status 2 and one line that holds `message`.
void expect_refusal(const Strings& arguments, std::string_view message, const RunOptions& options = {});

}  // namespace rocmcheck::test
