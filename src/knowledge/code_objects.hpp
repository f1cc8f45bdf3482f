#pragma once

#include "model/version.hpp"
#include "util/reflect.hpp"

namespace rocmcheck {

struct GenericTarget {
  static constexpr std::string_view table = "generic_target";
  static constexpr std::string_view location = "matrix/code-objects";

  std::string id;
  Strings members;
  std::string source;
  ROCMCHECK_FIELDS(id, members, source)
};

// sramecc or xnack, with the processors on which it is on or off unless someone changed it.
struct TargetFeature {
  static constexpr std::string_view table = "target_feature";
  static constexpr std::string_view location = "matrix/code-objects";

  std::string id;
  Strings default_on;
  Strings default_off;
  std::string source;
  ROCMCHECK_FIELDS(id, default_on, default_off, source)
};

// A form of GPU code that older HIP runtimes cannot load: code-object-vN, compressed-vN, generic-target or spirv.
struct CodeForm {
  static constexpr std::string_view table = "code_form";
  static constexpr std::string_view location = "matrix/code-objects";

  std::string id;
  std::string name;
  std::optional<Version> first_hip;       // None if no release loads it.
  std::optional<std::string> avoided_by;  // A compiler option.
  bool certain = true;
  std::string source;
  ROCMCHECK_FIELDS(id, name, first_hip, avoided_by, certain, source)
};

}  // namespace rocmcheck
