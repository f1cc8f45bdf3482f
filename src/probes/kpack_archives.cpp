#include "probes/kpack_archives.hpp"

#include "formats/binary/kpack.hpp"
#include "probes/file_source.hpp"
#include "probes/glob.hpp"
#include "util/paths.hpp"

namespace rocmcheck {
namespace {

Strings paths_in_variable(const Host& host, std::string_view name) {
  const std::string value = host.variable(name).value_or("");
  const auto paths = split_any(value, ":");
  return {paths.begin(), paths.end()};
}

Strings archive_paths(const Host& host, const std::string& library, const KpackReference& reference) {
  if (auto replacement = paths_in_variable(host, "ROCM_KPACK_PATH"); !replacement.empty()) {
    return replacement;
  }
  Strings paths = paths_in_variable(host, "ROCM_KPACK_PATH_PREFIX");
  // HIP takes the library's path from /proc/self/maps, where links are resolved.
  const std::string folder = parent_path(host.real_path(library).value_or(library));
  for (const auto& search_path : reference.search_paths) {
    for (auto& path : expand_glob(host, folder, kpack_search_glob(search_path))) {
      add_once(paths, normal_path(path));
    }
  }
  return paths;
}

Result<KpackIndex> read_archive(File file) {
  const std::string path = file.path;
  FileSource source(std::move(file));
  auto index = catch_format_error([&] { return read_kpack_index(Region(source)); });
  if (!index) {
    return fail(fmt::format("{}: {}", path, index.error().message));
  }
  return index;
}

}  // namespace

Result<void> link_installed_kpack_archives(const Host& host, Binary& library) {
  if (!library.kpack) {
    return {};
  }
  std::vector<KpackIndex> archives;
  for (const auto& path : archive_paths(host, library.path, *library.kpack)) {
    auto file = host.open(path);
    if (!file && file.error().is_absent()) {
      continue;
    }
    auto index = file ? read_archive(std::move(*file)) : fail(file);
    if (!index) {
      return fail(index);
    }
    index->path = path;
    archives.push_back(std::move(*index));
  }
  const auto linked = link_kpack_archives(library, archives);
  return linked ? linked : fail(fmt::format("{}: {}", std::string_view(library.path), linked.error().message));
}

}  // namespace rocmcheck
