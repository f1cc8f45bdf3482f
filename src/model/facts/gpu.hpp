#pragma once

#include "model/target_id.hpp"
#include "model/text.hpp"
#include "model/version.hpp"
#include "util/reflect.hpp"

namespace rocmcheck {

struct Gpu {
  std::optional<std::string> arch;
  bool visible = true;
  ROCMCHECK_FIELDS(arch, visible)
};

}  // namespace rocmcheck
