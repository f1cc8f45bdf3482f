#include <span>

#include "formats/python/library.hpp"
#include "formats/source/characters.hpp"
#include "util/paths.hpp"

namespace rocmcheck::python {

namespace {

using Components = std::span<const std::string_view>;

// At most one "**", which stands for any number of folders.
bool matches_components(Components path, Components pattern, bool recursive) {
  const auto gap = recursive ? std::find(pattern.begin(), pattern.end(), "**") : pattern.end();
  const Components head(pattern.begin(), gap);
  const Components tail(gap == pattern.end() ? gap : gap + 1, pattern.end());
  if (gap == pattern.end() ? path.size() != pattern.size() : path.size() < head.size() + tail.size()) {
    return false;
  }
  return std::equal(head.begin(), head.end(), path.begin(),
                    [](auto want, auto got) { return matches_glob(got, want); }) &&
         std::equal(tail.rbegin(), tail.rend(), path.rbegin(),
                    [](auto want, auto got) { return matches_glob(got, want); });
}

Object glob(const std::string& pattern, bool recursive, const ProjectFiles& tree, Heap& heap) {
  const auto inside = path_in_project(pattern);
  if (!inside || contains(*inside, "[") || inside->find("**") != inside->rfind("**")) {
    return {};
  }
  const auto components = split(*inside, '/');
  const auto fixed = inside->substr(0, inside->find_first_of("*?"));
  const auto candidates = tree.files_in(parent_path(fixed + "x"));
  heap.spend(candidates.size() / sizeof(Object));
  Strings found;
  for (const auto& file : candidates) {
    if (matches_components(split(file, '/'), components, recursive)) {
      found.push_back(pattern.starts_with('/') ? join_path(project_folder, file) : file);
    }
  }
  // The script may generate files before it lists them.
  Object list = heap.list_of(found);
  list.items->open = found.empty() && !tree.has_folder(parent_path(fixed + "x"));
  return list;
}

Object list_folder(const std::string& path, const ProjectFiles& tree, Heap& heap) {
  const auto folder = path_in_project(path);
  if (!folder || !tree.has_folder(*folder)) {
    return {};
  }
  Strings names;
  for (const auto& file : tree.files_in(*folder)) {
    const auto below = *folder == "." ? std::string_view(file) : relative_to(file, *folder);
    const auto name = below.substr(0, below.find('/'));
    if (names.empty() || names.back() != name) {
      names.emplace_back(name);
    }
  }
  return heap.list_of(names);
}

Object test_path(std::string_view test, const std::string& path, const ProjectFiles& tree) {
  const auto inside = path_in_project(path);
  if (!inside) {
    return {};
  }
  return make_truth((!test.ends_with("dir") && tree.has_file(*inside)) ||
                    (!test.ends_with("file") && tree.has_folder(*inside)));
}

Object join_all(const Arguments& arguments) {
  Object joined = arguments.at(0, make_string("."));
  for (std::size_t i = 1; i < arguments.positional.size(); ++i) {
    const auto& part = arguments.positional[i];
    joined = joined.text.empty()
                 ? part
                 : concatenate(make_string("", part.line), make_string(join_path(joined.text, part.text)));
    if (!joined.is(Type::string)) {
      break;
    }
  }
  return joined;
}

std::optional<Object> call_on_one_path(std::string_view name, const Object& path, const ProjectFiles& tree,
                                       Heap& heap) {
  if (is_one_of(name, {"abspath", "realpath", "resolve", "absolute"})) {
    return make_string(normal_path(join_path(project_folder, path.text)), path.line);
  }
  if (is_one_of(name, {"normpath", "as_posix"})) {
    return make_string(normal_path(path.text), path.line);
  }
  if (name == "dirname") {
    return make_string(contains(path.text, "/") ? parent_path(path.text) : "");
  }
  if (name == "basename") {
    return path_attribute(path, "name");
  }
  if (name == "splitext") {
    const auto suffix = path_attribute(path, "suffix").text;
    return heap.list_of({path.text.substr(0, path.text.size() - suffix.size()), suffix});
  }
  if (is_one_of(name, {"exists", "isfile", "isdir", "is_file", "is_dir"})) {
    return test_path(name, path.text, tree);
  }
  return name == "os.listdir" ? std::optional(list_folder(path.text, tree, heap)) : std::nullopt;
}

}  // namespace

std::optional<std::string> path_in_project(std::string_view path) {
  const auto absolute = normal_path(join_path(project_folder, path));
  if (!is_inside(absolute, project_folder)) {
    return std::nullopt;
  }
  return absolute == project_folder ? "." : std::string(relative_to(absolute, project_folder));
}

Object path_attribute(const Object& path, std::string_view name) {
  const std::string file(file_name(path.text));
  const auto dot = std::min(file.rfind('.'), file.size());
  if (name == "parent") {
    return make_string(parent_path(path.text));
  }
  if (name == "name") {
    return make_string(file);
  }
  if (name == "stem" || name == "suffix") {
    return make_string(name == "stem" ? file.substr(0, dot) : file.substr(dot));
  }
  return {};
}

// `name` is a dotted function name, or the bare name of a Path method whose object is the first argument.
std::optional<Object> call_path_function(std::string_view name, const Arguments& arguments, const ProjectFiles& tree,
                                         Heap& heap) {
  if (!arguments.are_strings()) {
    return std::nullopt;
  }
  if (constexpr std::string_view module = "os.path."; name.starts_with(module)) {
    name.remove_prefix(module.size());
  }
  const auto first = arguments.at(0).text;
  const auto second = arguments.at(1).text;
  if (is_one_of(name, {"join", "joinpath", "pathlib.Path"})) {
    return join_all(arguments);
  }
  if (is_one_of(name, {"os.getcwd", "pathlib.Path.cwd"})) {
    return make_string(std::string(project_folder));
  }
  if (is_one_of(name, {"glob.glob", "glob.iglob"})) {
    Items keywords = arguments.keywords;
    const auto* recursive = keywords.find("recursive");
    return glob(first, recursive != nullptr && truth_of(*recursive) == true, tree, heap);
  }
  if (name == "glob" || name == "rglob") {
    return glob(join_path(first, name == "glob" ? second : "**/" + second), true, tree, heap);
  }
  if (is_one_of(name, {"relpath", "relative_to"}) && path_in_project(second) == ".") {
    const auto inside = path_in_project(first);
    return inside ? make_string(*inside) : Object{};
  }
  return arguments.positional.size() == 1 ? call_on_one_path(name, arguments.at(0), tree, heap) : std::nullopt;
}

}  // namespace rocmcheck::python
