#include "util/reflect.hpp"

namespace rocmcheck {

Strings split_names(std::string_view list) {
  Strings names;
  for (const auto name : split_any(list, ", ")) {
    // A trailing underscore only keeps a name such as `requires_` from being a C++ keyword.
    names.emplace_back(trim(name, "_"));
  }
  return names;
}

Strings dashed_names(std::string_view list) {
  Strings names = split_names(list);
  for (auto& name : names) {
    std::ranges::replace(name, '_', '-');
  }
  return names;
}

}  // namespace rocmcheck
