#include "rules/everything.hpp"

#include "rules/check.hpp"
#include "rules/logs.hpp"
#include "rules/preflight.hpp"
#include "rules/selftest/selftest.hpp"

namespace rocmcheck {

void judge_everything(const Context& context, Judgement& judgement) {
  if (context.facts.preflight) {
    judge_preflight(context, judgement);
  } else if (context.facts.logs.empty()) {
    judge_environment(context, judgement);
  } else {
    judge_logs_and_environment(context, judgement);
  }
  judge_selftest(context, judgement);
}

}  // namespace rocmcheck
