#pragma once

#include "rules/context.hpp"

namespace rocmcheck {

using SourceIssues = std::vector<const SourceIssue*>;

// The name that the compiler will complain of.
const std::string& compiled_name(const SourceIssue& issue);

// The fix for issues that share a cause.
Fix source_fix(const Context& context, const SourceScan& scan, std::string_view cause, const SourceIssues& issues);

}  // namespace rocmcheck
