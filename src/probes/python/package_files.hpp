#pragma once

#include "host/host.hpp"
#include "model/facts/python.hpp"

namespace rocmcheck {

// How far to look when a package has no record of its files, as with eggs.
enum class Search : std::uint8_t { top_folders, whole_package };

// The shared libraries that a distribution installed. An editable install's are looked for in its source tree.
Result<Strings> package_libraries(const Host& host, const Package& package, Search search);

// Each folder of that name that Python could import, the one that it does import first.
Strings module_folders(const Host& host, const Python& python, const std::vector<Package>& packages,
                       const std::string& module);

}  // namespace rocmcheck
