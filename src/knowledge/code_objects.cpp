#include "knowledge/code_objects.hpp"

#include "knowledge/table.hpp"

namespace rocmcheck {

ROCMCHECK_RULE_TABLE(GenericTarget);
ROCMCHECK_RULE_TABLE(TargetFeature);
ROCMCHECK_RULE_TABLE(CodeForm);

}  // namespace rocmcheck
