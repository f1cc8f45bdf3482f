#pragma once

#include "knowledge/knowledge.hpp"
#include "util/reflect.hpp"

namespace rocmcheck {

// Globs for the loader checks. rules.d/matrix/libraries.toml says what each set is for.
struct LibrarySet {
  static constexpr std::string_view table = "library_set";
  static constexpr std::string_view location = "matrix/libraries";

  std::string id;
  Strings names;
  std::string source;
  ROCMCHECK_FIELDS(id, names, source)
};

const Strings& library_set(const Knowledge& knowledge, std::string_view id);
bool is_in_set(const Knowledge& knowledge, std::string_view id, std::string_view name);

template <class Names>
bool is_any_in_set(const Knowledge& knowledge, std::string_view id, const Names& names) {
  return std::ranges::any_of(names, [&](std::string_view name) { return is_in_set(knowledge, id, name); });
}

}  // namespace rocmcheck
