#include "formats/source/project_files.hpp"

#include "util/paths.hpp"

namespace rocmcheck {

void ProjectFiles::add_file(const std::string& path) {
  if (const auto [stored, is_new] = files_.insert(path); is_new) {
    by_name_.emplace(file_name(*stored), *stored);
    add_folder(parent_path(path));
  }
}

void ProjectFiles::add_folder(const std::string& path) {
  auto folder = path;
  while (folder != "." && folders_.insert(folder).second) {
    folder = parent_path(folder);
  }
}

Strings ProjectFiles::files_in(std::string_view folder) const {
  const auto prefix = folder == "." ? "" : std::string(folder) + "/";
  Strings found;
  for (auto file = files_.lower_bound(prefix); file != files_.end() && file->starts_with(prefix); ++file) {
    found.push_back(*file);
  }
  return found;
}

Strings ProjectFiles::files_ending_with(std::string_view tail) const {
  const auto components = "/" + std::string(tail);
  Strings found;
  const auto [first, last] = by_name_.equal_range(file_name(tail));
  for (auto entry = first; entry != last; ++entry) {
    if (entry->second == tail || entry->second.ends_with(components)) {
      found.emplace_back(entry->second);
    }
  }
  return found;
}

const std::string* ProjectFiles::read(const std::string& path) const {
  if (!has_file(path)) {
    return nullptr;
  }
  const auto [entry, is_new] = contents_.try_emplace(path);
  auto& text = entry->second;
  if (is_new) {
    text = reader_(path);
    // Python and the compilers also take a lone CR as the end of a line.
    if (text && !contains(*text, "\n")) {
      std::replace(text->begin(), text->end(), '\r', '\n');
    }
  }
  return text ? &*text : nullptr;
}

Strings ProjectFiles::unreadable() const {
  Strings paths;
  for (const auto& [path, text] : contents_) {
    if (!text) {
      paths.push_back(path);
    }
  }
  return paths;
}

std::string tree_path(std::string_view folder, std::string_view path) {
  return normal_path(join_path(folder, path));
}

}  // namespace rocmcheck
