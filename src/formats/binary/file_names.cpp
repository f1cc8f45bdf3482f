#include "formats/binary/file_names.hpp"

#include "util/paths.hpp"
#include "util/strings.hpp"

namespace rocmcheck {
namespace {

bool has_ending(std::string_view path, std::initializer_list<std::string_view> endings) {
  return std::ranges::any_of(endings, [&](std::string_view ending) { return path.ends_with(ending); });
}

}  // namespace

bool is_named_like_binary(std::string_view path) {
  const auto name = file_name(path);
  // macOS keeps a file's attributes in a twin of the same name.
  if (name.starts_with("._")) {
    return false;
  }
  const auto without_version = name.substr(0, name.find_last_not_of(".0123456789") + 1);
  return without_version.ends_with(".so") || has_ending(name, {".o", ".a", ".hsaco", ".co", ".kpack"});
}

bool is_named_like_windows_library(std::string_view path) {
  return has_ending(path, {".dll", ".pyd"});
}

bool is_named_like_wheel(std::string_view path) {
  return path.ends_with(".whl") && !file_name(path).starts_with("._");
}

bool is_named_like_archive(std::string_view path) {
  return has_ending(path, {".whl", ".zip", ".egg", ".tar", ".tgz"}) || contains(file_name(path), ".tar.");
}

}  // namespace rocmcheck
