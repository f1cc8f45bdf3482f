#include "rules/check.hpp"

#include "rules/loading.hpp"
#include "rules/machine.hpp"

namespace rocmcheck {

void judge_environment(const Context& context, Judgement& judgement) {
  judge_machine(context, judgement);
  judge_loading(context, judgement);
}

}  // namespace rocmcheck
