#include "probes/machine/folders.hpp"

#include "util/paths.hpp"

namespace rocmcheck {

const Folders::Listing& Folders::listing(const std::string& folder) {
  const auto [known, is_new] = listings_.try_emplace(folder);
  if (!is_new) {
    return known->second;
  }
  if (auto entries = host_.list(folder)) {
    for (auto& entry : *entries) {
      known->second.names.push_back(std::move(entry.name));
    }
  } else if (!entries.error().is_absent()) {
    known->second.fault = entries.error().message;
  }
  return known->second;
}

const Strings& Folders::names(const std::string& folder) {
  return listing(folder).names;
}

std::optional<std::string> Folders::fault(const std::string& folder) {
  return listing(folder).fault;
}

bool Folders::holds(const std::string& folder, std::string_view name) {
  const auto& all = names(folder);
  return std::binary_search(all.begin(), all.end(), name);
}

Strings Folders::starting_with(const std::string& folder, std::string_view start) {
  const auto& all = names(folder);
  const auto first = std::lower_bound(all.begin(), all.end(), start);
  return {first, std::find_if(first, all.end(), [&](const std::string& name) { return !name.starts_with(start); })};
}

std::optional<std::string> Folders::library(const std::string& folder, std::string_view name) {
  for (const auto& found : starting_with(folder, name)) {
    const auto rest = std::string_view(found).substr(name.size());
    const bool is_library_name = rest.empty() || (rest.size() > 1 && rest[0] == '.' && is_digit(rest[1]));
    // A link may have outlived its package.
    if (auto path = join_path(folder, found); is_library_name && host_.exists(path)) {
      return path;
    }
  }
  return std::nullopt;
}

}  // namespace rocmcheck
