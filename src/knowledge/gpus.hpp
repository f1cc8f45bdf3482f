#pragma once

#include "util/reflect.hpp"

namespace rocmcheck {

// A processor that --arch accepts.
struct GpuArch {
  static constexpr std::string_view table = "gpu";
  static constexpr std::string_view location = "matrix/gpus";

  std::string id;
  ROCMCHECK_FIELDS(id)
};

}  // namespace rocmcheck
