#include "knowledge/variables.hpp"

#include "knowledge/table.hpp"

namespace rocmcheck {

ROCMCHECK_RULE_TABLE(VariableGroup);

}  // namespace rocmcheck
