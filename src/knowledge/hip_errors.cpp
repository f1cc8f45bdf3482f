#include "knowledge/hip_errors.hpp"

#include "knowledge/causes.hpp"
#include "knowledge/table.hpp"

namespace rocmcheck {

Strings HipError::test(const Knowledge& knowledge) const {
  Strings named = suspects;
  named.push_back(cause);
  Strings failures;
  for (const auto& one : named) {
    if (knowledge.find<Cause>(one) == nullptr) {
      failures.push_back(unknown_id_message(knowledge, one));
    }
  }
  return failures;
}

const HipError* find_hip_error(const Knowledge& knowledge, int code) {
  const HipError* found = nullptr;
  for (const auto& error : knowledge.all<HipError>()) {
    found = includes(error.codes, code) ? &error : found;
  }
  return found;
}

ROCMCHECK_RULE_TABLE(HipError);

}  // namespace rocmcheck
