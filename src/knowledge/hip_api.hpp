#pragma once

#include <optional>

#include "knowledge/knowledge.hpp"
#include "model/version.hpp"
#include "util/reflect.hpp"

namespace rocmcheck {

// name       an identifier that came or went
// member     a struct's member that went
// macro      a macro that the compiler or the headers no longer define
// header     a header that came or went
// signature  a function or type that is still there, in another form
// constant   a value that is no longer a constant expression
// mask       a function that takes a 64-bit mask where CUDA's takes 32 bits
ROCMCHECK_ENUM(ApiChangeKind, name, member, macro, header, signature, constant, mask)

// One change to HIP or its libraries. Versions are HIP's, which equal ROCm's up to 7.14. ROCm 10.0 is HIP 7.15.
struct ApiChange {
  static constexpr std::string_view table = "api";
  static constexpr std::string_view location = "matrix/hip-api";

  std::string id;
  Strings names;  // `*` matches any text.
  ApiChangeKind kind = ApiChangeKind::name;
  std::optional<Version> added;
  std::optional<Version> removed;  // Or changed.
  std::string replacement;         // What to write instead, to follow "Use".
  std::string enabled_by;          // A macro that must be defined, before `enabled_until`.
  std::optional<Version> enabled_until;
  std::string disabled_by;
  bool confirmed = true;  // False where the release is only reported or announced.
  std::string source;
  ROCMCHECK_FIELDS(id, names, kind, added, removed, replacement, enabled_by, enabled_until, disabled_by, confirmed,
                   source)

  Result<void> validate() const;
  bool is_too_new_for(const Version& hip) const { return added && hip.first(2) < *added; }
  bool is_gone_from(const Version& hip) const { return removed && hip.first(2) >= *removed; }
};

// The first torch whose hipify maps some names.
struct HipifyAddition {
  static constexpr std::string_view table = "hipify";
  static constexpr std::string_view location = "matrix/hip-api";

  std::string id;
  Version torch;
  Strings names;
  ROCMCHECK_FIELDS(id, torch, names)
};

const ApiChange* find_api_change(const Knowledge& knowledge, std::string_view name);
// Nothing if no torch is known to map the name or header.
std::optional<Version> first_torch_that_maps(const Knowledge& knowledge, std::string_view name);

}  // namespace rocmcheck
