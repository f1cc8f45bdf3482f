#include "knowledge/torch_headers.hpp"

#include "knowledge/table.hpp"

namespace rocmcheck {

ROCMCHECK_RULE_TABLE(TorchHeader);

}  // namespace rocmcheck
