#pragma once

#include "util/reflect.hpp"

namespace rocmcheck {

// Only `absent` supports a finding that something is missing.
ROCMCHECK_ENUM(Presence, not_probed, present, absent, unreadable)

struct Observed {
  Presence rocm = Presence::not_probed;
  Presence gpus = Presence::not_probed;
  Presence python = Presence::not_probed;
  Presence torch = Presence::not_probed;
  Presence packages = Presence::not_probed;
  Presence binaries = Presence::not_probed;
  ROCMCHECK_FIELDS(rocm, gpus, python, torch, packages, binaries)
};

}  // namespace rocmcheck
