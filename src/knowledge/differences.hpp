#pragma once

#include "util/reflect.hpp"

namespace rocmcheck {

// Facts that vary between machines that are alike, or between two runs on one.
struct Noise {
  static constexpr std::string_view table = "noise";
  static constexpr std::string_view location = "diff/";

  std::string id;
  Strings names;        // Names of fields, wherever they stand.
  Strings keys;         // Globs. All below a key goes with it.
  Strings approximate;  // Names of fields whose numbers are equal if they are close.
  ROCMCHECK_FIELDS(id, names, keys, approximate)
};

// Facts that `diff` shows before those of later entries, and before all that no entry lists.
struct DifferenceKind {
  static constexpr std::string_view table = "difference";
  static constexpr std::string_view location = "diff/";

  std::string id;
  std::string label;  // Empty for the key itself.
  Strings keys;
  bool profiled_packages = false;  // It also takes every package that has a profile.
  ROCMCHECK_FIELDS(id, label, keys, profiled_packages)
};

}  // namespace rocmcheck
