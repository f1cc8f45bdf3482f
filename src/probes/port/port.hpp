#pragma once

#include <functional>
#include <map>

#include "host/host.hpp"
#include "knowledge/knowledge.hpp"
#include "model/facts.hpp"

namespace rocmcheck {

struct PortedFolder {
  std::string patch;
  // The files that it changes, by their paths below the folder. One that is renamed away has no text.
  std::map<std::string, std::optional<std::string>> files;
};

// Repairs the extensions in a folder, in memory and in a temporary copy, until they compile for facts.targets or
// nothing more is known. It fills facts.port, and adds a scan of what remains for each extension. The error says why it
// could not start.
Result<PortedFolder> port_folder(const Host& host, const Knowledge& knowledge, const std::string& folder,
                                 const std::function<void(std::string_view)>& progress, Facts& facts);

// Says why `copy` cannot become a copy of the folder: it is there already, or lies inside the folder.
Result<void> check_place_of_copy(const Host& host, const std::string& folder, const std::string& copy);

// Copies the whole folder with the patch applied, but for Python environments and an earlier build's objects.
Result<void> write_patched_copy(const Host& host, const std::string& folder, const PortedFolder& ported,
                                const std::string& copy);

}  // namespace rocmcheck
