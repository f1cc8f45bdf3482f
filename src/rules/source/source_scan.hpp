#pragma once

#include "knowledge/packages.hpp"
#include "plan/forecast.hpp"
#include "util/shell.hpp"

namespace rocmcheck {

// Judges facts.source_scans, with what the compiler said of each under --compile. Each finding's subject is the
// package.
void judge_source_scans(const Context& context, Judgement& judgement);

// What remains after `port`, in the lines of the patched files.
void judge_port(const Context& context, Judgement& judgement);

// What is wrong with the code of one scan.
std::vector<Finding> faults_of_sources(const Context& context, const SourceScan& scan);

// Warns of code that compiles and may still be wrong: what ROCm skips, and what assumes 32 lanes if a target has 64.
void judge_silent_faults(const Context& context, const SourceScan& scan, Judgement& judgement);

// Whether the target is best built from a copy that `port` has patched.
bool needs_patch(const Context& context, const Forecast& asked);
// Whether `port` has repairs of the kind that this finding about the scan's sources calls for.
bool is_cured_by_patch(const Context& context, const SourceScan& scan, const Finding& finding);

// Adds `port` to the fix of such a finding.
void offer_port(const Context& context, const SourceScan& scan, Finding& finding);

Evidence evidence_at(const SourceScan& scan, const SourcePlace& place);

// The flags that the fixes of this scan's errors add to the build.
Strings curing_flags(const Context& context, const SourceScan& scan);

using SourceIssues = std::vector<const SourceIssue*>;

// The name that the compiler will complain of.
const std::string& compiled_name(const SourceIssue& issue);

// The compiler flags that are the fix for issues that share a cause. There are none if the fix is something else.
Strings flags_that_cure(const Context& context, const SourceScan& scan, const CauseId& cause,
                        const SourceIssues& issues);
// The variables that give both compilers these flags, after those that they have.
Assignments with_flags(const Assignments& variables, const Facts& facts, const Strings& flags);

// The fix for issues that share a cause.
Fix source_fix(const Context& context, const SourceScan& scan, const CauseId& cause, const SourceIssues& issues);

}  // namespace rocmcheck
