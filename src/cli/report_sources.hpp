#pragma once

#include <functional>

#include "host/host.hpp"

namespace rocmcheck {

struct ReportText {
  std::string_view json;
  std::string name;   // Short, for lists: "node017".
  std::string place;  // For errors: "reports/node017.json".
};

// Gets each report, or why a file or a part of a stream is none.
using ReportVisitor = std::function<void(const Result<ReportText>&)>;

// The reports in a file, a stream ("-" for standard input) or a folder's .json files. It holds one at a time.
void for_each_report(const Host& caller, const std::string& operand, const ReportVisitor& visit);

}  // namespace rocmcheck
