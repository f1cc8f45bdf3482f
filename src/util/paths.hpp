#pragma once

// Paths as text. Nothing here touches the file system, so that rules can use it too.

#include <string>
#include <string_view>

namespace rocmcheck {

// An absolute `tail` replaces `head`.
std::string join_path(std::string_view head, std::string_view tail);
// "/a/b" gives "/a", "/a" gives "/", and "a" gives ".".
std::string parent_path(std::string_view path);
std::string_view file_name(std::string_view path);
// Folds "//", "." and "..", as Python's os.path.normpath does.
std::string normal_path(std::string_view path);
// True for the folder itself too.
bool is_inside(std::string_view path, std::string_view folder);
// The part after the folder, or the whole path when it lies elsewhere.
std::string_view relative_to(std::string_view path, std::string_view folder);

}  // namespace rocmcheck
