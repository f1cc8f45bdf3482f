#include "probes/glob.hpp"

#include "util/paths.hpp"

namespace rocmcheck {

Strings expand_glob(const Host& host, std::string_view folder, std::string_view pattern) {
  constexpr std::size_t match_limit = 4096;
  Strings paths{std::string(pattern.starts_with('/') ? "/" : folder)};
  for (const auto part : split_any(pattern, "/")) {
    Strings longer;
    for (const auto& path : paths) {
      if (part.find_first_of("*?") == std::string_view::npos) {
        longer.push_back(join_path(path, part));
        continue;
      }
      for (const auto& entry : host.list(path).value_or(std::vector<FolderEntry>())) {
        if (matches_glob(entry.name, part) && longer.size() < match_limit) {
          longer.push_back(join_path(path, entry.name));
        }
      }
    }
    paths = std::move(longer);
  }
  return paths;
}

}  // namespace rocmcheck
