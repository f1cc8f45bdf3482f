#include "knowledge/differences.hpp"

#include "knowledge/table.hpp"

namespace rocmcheck {

ROCMCHECK_RULE_TABLE(Noise);
ROCMCHECK_RULE_TABLE(DifferenceKind);

}  // namespace rocmcheck
