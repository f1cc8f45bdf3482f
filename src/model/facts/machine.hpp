#pragma once

#include "model/target_id.hpp"
#include "model/text.hpp"
#include "model/version.hpp"
#include "util/reflect.hpp"

namespace rocmcheck {

// The operating system, the driver and the ROCm installs beside the chosen one.
struct Machine {
  std::optional<Identity> host_name;
  std::optional<Identity> user_name;
  std::optional<Path> home;
  std::optional<Path> working_folder;
  ROCMCHECK_FIELDS(host_name, user_name, home, working_folder)
};

}  // namespace rocmcheck
