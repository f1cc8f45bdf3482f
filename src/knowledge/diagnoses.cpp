#include "knowledge/diagnoses.hpp"

#include "knowledge/table.hpp"

namespace rocmcheck {

Result<void> Diagnosis::validate() const {
  if (id.empty() || cause.empty() || title.empty() || fix.empty()) {
    return fail("a diagnosis needs an id, a cause, a title and a fix");
  }
  if (all.empty() && any.empty()) {
    return fail("a diagnosis needs a signal under all or any");
  }
  return std::ranges::any_of(commands, &Strings::empty) ? fail("a command needs at least one word") : Result<void>();
}

ROCMCHECK_RULE_TABLE(Diagnosis);

}  // namespace rocmcheck
