#include "probes/python/package_files.hpp"

#include "formats/package_metadata.hpp"
#include "probes/python/search_path.hpp"
#include "util/paths.hpp"

namespace rocmcheck {
namespace {

constexpr std::size_t largest_record = std::size_t{64} << 20U;

class LibraryWalk {
 public:
  LibraryWalk(const Host& host, Strings& found) : host_(host), found_(found) {}

  // A module is a folder, or one library such as NAME.cpython-312-x86_64-linux-gnu.so.
  void add_module(const std::string& path, int depth) {
    if (host_.is_folder(path)) {
      add_folder(path, depth);
      return;
    }
    const auto folder = parent_path(path);
    auto [listing, is_new] = listings_.try_emplace(folder);
    if (is_new) {
      listing->second = host_.list(folder).value_or(std::vector<FolderEntry>());
    }
    for (const auto& entry : listing->second) {
      if (entry.name.starts_with(std::string(file_name(path)) + ".") && is_shared_library_name(entry.name)) {
        add_once(found_, join_path(folder, entry.name));
      }
    }
  }

  bool was_cut_short() const { return folders_left_ < 0; }

 private:
  void add_folder(const std::string& folder, int depth) {
    if (--folders_left_ < 0) {
      return;
    }
    for (const auto& entry : host_.list(folder).value_or(std::vector<FolderEntry>())) {
      const bool is_source_only = includes(skipped_, entry.name) || entry.name.starts_with('.');
      if (entry.type != FileType::directory && is_shared_library_name(entry.name)) {
        add_once(found_, join_path(folder, entry.name));
      } else if (entry.type == FileType::directory && depth > 0 && !is_source_only) {
        add_folder(join_path(folder, entry.name), depth - 1);
      }
    }
  }

  const Host& host_;
  Strings& found_;
  const Strings skipped_{"__pycache__", "include", "csrc", "third_party", "tests", "node_modules"};
  std::map<std::string, std::vector<FolderEntry>> listings_;
  int folders_left_ = 2000;
};

Strings top_level_names(const Host& host, const Package& package) {
  const auto text =
      host.read(join_path(package.metadata, "top_level.txt")).value_or(replace_all(package.name, "-", "_"));
  const auto names = split_any(text);
  return {names.begin(), names.end()};
}

// The modules of an editable install, by name. Empty for any other.
Assignments editable_modules(const Host& host, const Package& package, std::string_view record) {
  Assignments modules;
  if (!contains(record, ".pth")) {
    return modules;
  }
  for (const auto& file : recorded_top_files(record)) {
    const auto path = join_path(package.location, file);
    if (file.starts_with("__editable__") && file.ends_with("_finder.py")) {
      append(modules, finder_mapping(host, path));
    }
    for (const auto& folder : file.ends_with(".pth") ? pth_folders(host, path) : Strings()) {
      for (const auto& name : top_level_names(host, package)) {
        modules.emplace_back(name, join_path(folder, name));
      }
    }
  }
  return modules;
}

}  // namespace

Result<Strings> package_libraries(const Host& host, const Package& package, Search search) {
  constexpr int deepest = 4;
  const bool is_wheel = package.metadata.ends_with(".dist-info");
  const auto record =
      host.read(join_path(package.metadata, is_wheel ? "RECORD" : "installed-files.txt"), largest_record);
  if (!record && !record.error().is_absent()) {
    return fail(record);
  }
  Strings libraries;
  LibraryWalk walk(host, libraries);
  if (record) {
    for (const auto& path : recorded_libraries(*record)) {
      libraries.push_back(normal_path(join_path(is_wheel ? package.location : package.metadata, path)));
    }
    for (const auto& module : editable_modules(host, package, *record)) {
      walk.add_module(module.second, deepest);
    }
  } else {
    const bool was_built_here = !package.location.ends_with("-packages");
    for (const auto& name : top_level_names(host, package)) {
      walk.add_module(join_path(package.location, name),
                      was_built_here || search == Search::whole_package ? deepest : 0);
    }
  }
  if (walk.was_cut_short()) {
    return fail("it has no record of its files, and too many folders to search");
  }
  return libraries;
}

Strings module_folders(const Host& host, const Python& python, const std::vector<Package>& packages,
                       const std::string& module) {
  Strings folders;
  Strings real_folders;
  const auto consider = [&](const std::string& folder) {
    // A folder without __init__.py, such as an uninstall leaves behind, hides nothing.
    const auto start = host.info(join_path(folder, "__init__.py"));
    if (!start && start.error().is_absent() && !host.exists(join_path(folder, "version.py"))) {
      return;
    }
    if (const auto real = host.real_path(folder).value_or(folder); !includes(real_folders, real)) {
      real_folders.push_back(real);
      folders.push_back(folder);
    }
  };
  for (const auto& entry : python.search_path) {
    consider(join_path(entry, module));
  }
  // An editable finder is asked only after sys.path.
  if (const auto* package = folders.empty() ? find_package(packages, module) : nullptr) {
    const auto record = host.read(join_path(package->metadata, "RECORD"), largest_record).value_or("");
    for (const auto& [name, path] : editable_modules(host, *package, record)) {
      if (name == module) {
        consider(path);
      }
    }
  }
  return folders;
}

}  // namespace rocmcheck
