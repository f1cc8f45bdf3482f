#pragma once

#include <map>
#include <optional>
#include <vector>

#include "model/facts/installer.hpp"
#include "model/text.hpp"
#include "model/version.hpp"
#include "util/reflect.hpp"

namespace rocmcheck {

struct LockedTorch {
  Version version;
  Text source;  // Its index, URL or file.
  std::uint64_t line = 0;
  ROCMCHECK_FIELDS(version, source, line)
};

struct NamedIndex {
  Text name;
  Text url;
  ROCMCHECK_FIELDS(name, url)
};

// The uv project that owns the judged environment. The next `uv run` undoes what its files do not say.
struct UvProject {
  Path pyproject;
  std::optional<Path> lock;
  std::optional<LockedTorch> locked_torch;
  Strings dependencies;  // Normalised names, here and below.
  Strings settings;      // The keys under [tool.uv].
  std::vector<NamedIndex> indexes;
  PackageSet no_isolation;
  Strings runtime_torch_builds;  // Their isolated build gets the project's own torch, by match-runtime.
  std::map<std::string, std::map<std::string, Text>> build_variables;
  ROCMCHECK_FIELDS(pyproject, lock, locked_torch, dependencies, settings, indexes, no_isolation, runtime_torch_builds,
                   build_variables)
};

}  // namespace rocmcheck
