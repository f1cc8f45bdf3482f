#include "rules/loading.hpp"

namespace rocmcheck {

void judge_loading(const Context& /*context*/, Judgement& /*judgement*/) {}

}  // namespace rocmcheck
