#pragma once

#include <vector>

#include "model/target_id.hpp"
#include "util/reflect.hpp"

namespace rocmcheck {

// What the user demanded. It is saved with the facts, so that a report is judged again on the same terms.
struct Request {
  bool require_gpu = false;
  Strings require_hip;      // Normalised package names.
  bool build_host = false;  // With --arch, and in preflight, a machine needs no usable GPU.
  ROCMCHECK_FIELDS(require_gpu, require_hip, build_host)
};

ROCMCHECK_ENUM(TargetSource, none, option, configuration, gpus, pci, variable, cray_module, log)

// The GPUs that code is judged against. A feature left as `any` means that GPU's default mode.
struct Targets {
  std::vector<TargetId> archs;
  TargetSource source = TargetSource::none;
  ROCMCHECK_FIELDS(archs, source)
};

}  // namespace rocmcheck
