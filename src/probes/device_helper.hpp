#pragma once

#include "formats/helper_records.hpp"
#include "host/process.hpp"
#include "model/facts/selftest.hpp"

namespace rocmcheck {

// rocmcheck-device: beside this program in a build folder, or in ../libexec/rocmcheck once installed.
Result<std::string> find_device_helper(const Host& host);

// What became of a child process.
struct ChildAnswer {
  std::vector<HelperRecord> records;
  std::string messages;  // All that it printed, but for the records.
  std::optional<ChildFailure> failure;
  double seconds = 0;
};

// "NAME: DIFFERENCE" for each `check` record that has one.
std::vector<Text> wrong_results_in(const std::vector<HelperRecord>& records);

// For a program that answers in records. Anything but a final `done` with no wrong result is a failure.
ChildAnswer ask_for_records(const Host& host, const ProcessRequest& request);
// For any other program. Anything but exit status 0 is a failure.
ChildAnswer run_tool(const Host& host, const ProcessRequest& request);

}  // namespace rocmcheck
