#pragma once

#include "cli/run_log.hpp"

namespace rocmcheck {

// A plan's steps, divided by who takes them.
struct DividedPlan {
  Steps ours;   // They change only the judged environment.
  Steps users;  // They need root or change the user's files or shell, or they have to wait for a step that does.
};

// `is_one_install`: every step serves the last one. Otherwise a step waits only for those of its own package, and
// torch's.
DividedPlan divide_plan(const Knowledge& knowledge, const Report& report, bool is_one_install);

struct PlanEnd : CommandEnd {
  std::optional<StepKind> kind;  // That of the step that did not finish.
};

// Takes the steps in order, and stops at the first that fails. It then removes what it had put in for that package, so
// the package and its surroundings are as they were. A plan that changes torch is taken back whole. Returns how the
// last step that it started ended.
Result<PlanEnd> take_steps(const Session& session, const Facts& facts, const Steps& steps, RunLog& log);

}  // namespace rocmcheck
