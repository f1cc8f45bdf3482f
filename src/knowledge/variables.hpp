#pragma once

#include "util/reflect.hpp"

namespace rocmcheck {

// Environment variables that enter the facts. No other does, since any other may hold a secret.
struct VariableGroup {
  static constexpr std::string_view table = "variables";
  static constexpr std::string_view location = "variables/";

  std::string id;
  Strings names;  // `*` matches any run of characters.
  ROCMCHECK_FIELDS(id, names)
};

}  // namespace rocmcheck
