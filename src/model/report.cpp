#include "model/report.hpp"

namespace rocmcheck {

std::string tool_version() {
  return ROCMCHECK_VERSION;
}

}  // namespace rocmcheck
