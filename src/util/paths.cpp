#include "util/paths.hpp"

#include "util/strings.hpp"

namespace rocmcheck {
namespace {

std::string_view without_final_slashes(std::string_view path) {
  while (path.size() > 1 && path.ends_with('/')) {
    path.remove_suffix(1);
  }
  return path;
}

}  // namespace

std::string join_path(std::string_view head, std::string_view tail) {
  if (head.empty() || tail.starts_with('/')) {
    return std::string(tail);
  }
  std::string joined(head);
  if (!tail.empty() && !head.ends_with('/')) {
    joined += '/';
  }
  return joined.append(tail);
}

std::string parent_path(std::string_view path) {
  path = without_final_slashes(path);
  const auto slash = path.rfind('/');
  if (slash == std::string_view::npos) {
    return ".";
  }
  return std::string(without_final_slashes(path.substr(0, slash + 1)));
}

std::string_view file_name(std::string_view path) {
  path = without_final_slashes(path);
  return path.substr(path.rfind('/') + 1);
}

std::string normal_path(std::string_view path) {
  const bool absolute = path.starts_with('/');
  Strings kept;
  for (const auto piece : split_any(path, "/")) {
    if (piece == ".." && !kept.empty() && kept.back() != "..") {
      kept.pop_back();
    } else if (piece != "." && (piece != ".." || !absolute)) {
      kept.emplace_back(piece);
    }
  }
  if (absolute) {
    return "/" + join(kept, "/");
  }
  return kept.empty() ? "." : join(kept, "/");
}

bool is_inside(std::string_view path, std::string_view folder) {
  folder = without_final_slashes(folder);
  if (folder.empty() || !path.starts_with(folder)) {
    return false;
  }
  return folder == "/" || path.size() == folder.size() || path[folder.size()] == '/';
}

std::string_view relative_to(std::string_view path, std::string_view folder) {
  if (!is_inside(path, folder)) {
    return path;
  }
  return trim(path.substr(without_final_slashes(folder).size()), "/");
}

}  // namespace rocmcheck
