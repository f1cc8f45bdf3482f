#include "knowledge/libraries.hpp"

#include "knowledge/table.hpp"

namespace rocmcheck {

ROCMCHECK_RULE_TABLE(LibrarySet);

const Strings& library_set(const Knowledge& knowledge, std::string_view id) {
  const auto* set = knowledge.find<LibrarySet>(id);
  if (set == nullptr) {
    throw std::logic_error(fmt::format("rules.d has no library_set '{}'", id));
  }
  return set->names;
}

bool is_in_set(const Knowledge& knowledge, std::string_view id, std::string_view name) {
  return std::ranges::any_of(library_set(knowledge, id), [&](const auto& glob) { return matches_glob(name, glob); });
}

}  // namespace rocmcheck
