#pragma once

#include "host/host.hpp"
#include "model/facts/python.hpp"

namespace rocmcheck {

// Fills search_path, user_site and externally_managed, as Python's `site` module would.
// The `import` lines of .pth files are code, and are not followed.
void resolve_search_path(const Host& host, Python& python);

// The folders that a .pth file adds, whether or not they exist.
Strings pth_folders(const Host& host, const std::string& pth_file);
// The modules that a setuptools editable finder maps, each with its path.
Assignments finder_mapping(const Host& host, const std::string& finder_file);

}  // namespace rocmcheck
