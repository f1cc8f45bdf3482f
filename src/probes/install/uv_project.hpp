#pragma once

#include "formats/install/installer_line.hpp"
#include "model/facts.hpp"
#include "probes/install/requested.hpp"

namespace rocmcheck {

struct ProjectFolders {
  std::string member;  // Has the nearest pyproject.toml.
  std::string root;    // Has uv.lock and .venv: the workspace's top, or the member itself.
};

std::optional<ProjectFolders> find_project(const Host& host, const InstallerLine& line);
// Where `uv sync` keeps the project's environment, which need not exist yet.
std::optional<std::string> project_environment(const Host& host, const InstallerLine& line);

MarkerContext marker_context(const Facts& facts);

// Sets facts.project if the judged environment is the .venv beside a uv.lock. A damaged file goes to the gaps.
void probe_uv_project(const Host& host, Facts& facts);

// For `uv sync` and `uv add`: sets facts.project, and returns what they install, by uv.lock and pyproject.toml.
// `added` are the requirements that `uv add` was given.
Result<std::vector<RequestedItem>> probe_synced_project(const Host& host, const InstallerLine& line,
                                                        std::vector<RequestedItem> added, Facts& facts);

// Whether uv built the installed copy with other variables than the project now gives it.
bool build_variables_changed(const Host& host, const UvProject& project, const Package& package);

}  // namespace rocmcheck
