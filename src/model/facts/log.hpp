#pragma once

#include "model/target_id.hpp"
#include "model/text.hpp"
#include "model/version.hpp"
#include "util/reflect.hpp"

namespace rocmcheck {

struct Log {
  Path path;
  ROCMCHECK_FIELDS(path)
};

}  // namespace rocmcheck
