#pragma once

#include "model/target_id.hpp"
#include "model/text.hpp"
#include "model/version.hpp"
#include "util/reflect.hpp"

namespace rocmcheck {

struct Rocm {
  Path path;
  std::optional<Version> version;
  std::optional<Version> hip_version;
  Text reason;  // Why torch's extension builder picks it: "ROCM_PATH", "hipcc on PATH".
  ROCMCHECK_FIELDS(path, version, hip_version, reason)
};

}  // namespace rocmcheck
