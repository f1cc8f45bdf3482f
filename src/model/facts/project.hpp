#pragma once

#include "model/text.hpp"
#include "util/reflect.hpp"

namespace rocmcheck {

struct UvProject {
  Path path;
  ROCMCHECK_FIELDS(path)
};

}  // namespace rocmcheck
