#include "rules/machine.hpp"

namespace rocmcheck {

void judge_machine(const Context& /*context*/, Judgement& /*judgement*/) {}

}  // namespace rocmcheck
