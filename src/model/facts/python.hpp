#pragma once

#include <optional>
#include <vector>

#include "model/text.hpp"
#include "model/version.hpp"
#include "util/reflect.hpp"

namespace rocmcheck {

// `folder` is a bare site-packages folder, with no interpreter.
ROCMCHECK_ENUM(PythonKind, system, venv, uv, conda, pyenv, folder)

// The `pip` on PATH, when it belongs to another environment than the judged one.
struct OtherCommand {
  Path path;
  Path prefix;
  ROCMCHECK_FIELDS(path, prefix)
};

struct Python {
  std::optional<Path> executable;
  Path prefix;
  Path base_prefix;  // For a venv, the install that it was made from, which has Python's headers.
  std::optional<Version> version;
  PythonKind kind = PythonKind::system;
  Text reason;                    // Why this one is judged: "--python", "VIRTUAL_ENV", "python3 on PATH".
  std::vector<Path> search_path;  // sys.path in order, less the standard library and the script's folder.
  std::optional<Path> user_site;  // Set when it is on the search path.
  bool externally_managed = false;
  std::optional<OtherCommand> other_pip;
  ROCMCHECK_FIELDS(executable, prefix, base_prefix, version, kind, reason, search_path, user_site, externally_managed,
                   other_pip)
};

// Where pip or uv took a package from, when not from an index (direct_url.json).
struct Origin {
  Text url;  // Without credentials.
  std::optional<std::string> vcs;
  std::optional<Text> revision;  // As it was asked for: a branch or tag.
  std::optional<Text> commit;
  std::optional<Path> subdirectory;
  std::optional<Path> folder;  // Set for a local source folder.
  bool editable = false;
  ROCMCHECK_FIELDS(url, vcs, revision, commit, subdirectory, folder, editable)
};

// An installed distribution. Only torch's family and GPU packages have the members from `installer` on.
struct Package {
  std::string name;  // Normalised.
  std::optional<Version> version;
  Path location;  // The folder on sys.path.
  Path metadata;  // Its .dist-info or .egg-info.
  bool shadowed = false;
  std::optional<std::string> installer;
  std::optional<Origin> origin;
  std::vector<Text> requirements;  // Its Requires-Dist lines that name torch's family.
  std::vector<Path> libraries;     // Each has an entry in facts.binaries, unless it could not be read.
  bool all_libraries_read = true;
  std::optional<Text>
      cpu_only_message;  // What its own code says when it is asked to use a GPU that it was built without.
  ROCMCHECK_FIELDS(name, version, location, metadata, shadowed, installer, origin, requirements, libraries,
                   all_libraries_read, cpu_only_message)
};

// The copy that Python imports, or null.
const Package* find_package(const std::vector<Package>& packages, std::string_view normal_name);

}  // namespace rocmcheck
