#include "knowledge/gpus.hpp"

#include "knowledge/table.hpp"

namespace rocmcheck {

ROCMCHECK_RULE_TABLE(GpuArch);

}  // namespace rocmcheck
