#pragma once

#include "formats/source/project_files.hpp"
#include "host/host.hpp"

namespace rocmcheck::source {

// Lists a project's folder or sdist. Hidden folders and Python environments are left out, and links to folders are
// not followed. `host` must outlive the tree.
Result<ProjectFiles> load_tree(const Host& host, const std::string& path);

}  // namespace rocmcheck::source
