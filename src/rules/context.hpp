#pragma once

#include "knowledge/knowledge.hpp"
#include "model/facts.hpp"

namespace rocmcheck {

// All that a rule may read. A family of rules is `void judge_x(const Context&, Judgement&)`.
struct Context {
  const Facts& facts;
  const Knowledge& knowledge;
};

}  // namespace rocmcheck
