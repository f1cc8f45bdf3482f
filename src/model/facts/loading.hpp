#pragma once

#include "model/target_id.hpp"
#include "model/text.hpp"
#include "model/version.hpp"
#include "util/reflect.hpp"

namespace rocmcheck {

struct Loading {
  Path path;
  ROCMCHECK_FIELDS(path)
};

}  // namespace rocmcheck
