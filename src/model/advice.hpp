#pragma once

#include "model/text.hpp"
#include "util/reflect.hpp"

namespace rocmcheck {

struct Advice {
  std::vector<Text> commands;
  ROCMCHECK_FIELDS(commands)
};

}  // namespace rocmcheck
