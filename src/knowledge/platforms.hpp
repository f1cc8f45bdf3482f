#pragma once

#include "knowledge/knowledge.hpp"
#include "model/facts/machine.hpp"
#include "model/version_range.hpp"

namespace rocmcheck {

// The ways in which only some releases of a tool behave. rules.d/matrix/thresholds.toml explains each.
ROCMCHECK_ENUM(Behaviour, per_node_gfx_override, hip_selects_by_uuid, hip_looks_for_dxg, torch_runtime_lacks_dxg,
               torch_builds_for_visible_gpus, triton_lacks_amd, pip_has_legacy_build, pip_legacy_build_needs_no_wheel,
               setuptools_builds_wheels, torchaudio_has_torch_numbers, glibc_refuses_executable_stack,
               torch_requires_rocm_wheels, tables_are_old)

struct Threshold {
  static constexpr std::string_view table = "threshold";
  static constexpr std::string_view location = "matrix/thresholds";

  std::string id;
  VersionRange versions;
  std::string source;
  ROCMCHECK_FIELDS(id, versions, source)

  Result<void> validate() const;
};

// A system, by its ID or ID_LIKE in os-release.
struct Distribution {
  static constexpr std::string_view table = "distribution";
  static constexpr std::string_view location = "matrix/distributions";

  std::string id;
  OsFamily family = OsFamily::other;
  std::string source;
  ROCMCHECK_FIELDS(id, family, source)
};

// The suite of AMD's apt repository that serves a system, by that system's codename.
struct AptSuite {
  static constexpr std::string_view table = "apt_suite";
  static constexpr std::string_view location = "matrix/distributions";

  std::string id;
  std::string suite;
  VersionRange rocm;
  std::string source;
  ROCMCHECK_FIELDS(id, suite, rocm, source)
};

// It is false for a version that is not known.
bool behaves_so(const Knowledge& knowledge, Behaviour behaviour, const std::optional<Version>& version);

}  // namespace rocmcheck
