#include <filesystem>

#include "host/temporary_folder.hpp"
#include "host/writing.hpp"
#include "probes/port/port.hpp"
#include "probes/source/scan_sources.hpp"
#include "util/paths.hpp"

namespace rocmcheck {
namespace {

namespace fs = std::filesystem;

// The path with the links of its existing part resolved.
std::string resolved(const std::string& path) {
  std::error_code ignored;
  return normal_path(fs::weakly_canonical(fs::absolute(path, ignored), ignored).string());
}

bool is_left_out_of_copy(const Host& host, const std::string& path) {
  const auto inside = host.list(path).value_or(std::vector<FolderEntry>());
  // The objects of an earlier build would look as new as the patched sources.
  const bool is_old_build = file_name(path) == "build" && std::ranges::any_of(inside, [](const FolderEntry& one) {
                              return one.name.starts_with("temp.");
                            });
  return is_old_build || source::is_python_environment(inside);
}

Result<void> fill_copy(const Host& host, const std::string& from, const PortedFolder& ported, const std::string& to) {
  std::error_code error;
  for (const auto& entry : host.list(from).value_or(std::vector<FolderEntry>())) {
    if (const auto path = join_path(from, entry.name); !error && !is_left_out_of_copy(host, path)) {
      fs::copy(path, join_path(to, entry.name), fs::copy_options::recursive | fs::copy_options::copy_symlinks, error);
    }
  }
  for (const auto& [file, text] : ported.files) {
    if (!error && !text) {
      fs::remove(join_path(to, file), error);
    } else if (const auto written = error ? Result<void>() : write_file(join_path(to, file), *text); !written) {
      return written;
    }
  }
  return error ? fail(fmt::format("cannot copy {} to {}: {}", from, to, error.message())) : Result<void>();
}

}  // namespace

Result<void> check_place_of_copy(const Host& host, const std::string& folder, const std::string& copy) {
  const auto from = resolved(folder);
  const auto to = resolved(copy);
  if (std::error_code absent; copy.empty() || fs::exists(fs::symlink_status(to, absent))) {
    return fail(fmt::format("'{}' is there already; remove it, or give --into a new folder", copy));
  }
  if (is_inside(to, from) && !is_left_out_of_copy(host, join_path(from, split(relative_to(to, from), '/').front()))) {
    return fail(fmt::format("{} cannot be copied into itself; give --into a folder outside it", folder));
  }
  return {};
}

Result<void> write_patched_copy(const Host& host, const std::string& folder, const PortedFolder& ported,
                                const std::string& copy) {
  const auto from = resolved(folder);
  const auto to = resolved(copy);
  if (std::error_code error; !fs::create_directories(to, error)) {
    return fail(fmt::format("cannot make {}: {}", copy, error ? error.message() : "it is there already"));
  }
  auto filled = fill_copy(host, from, ported, to);
  if (!filled) {
    remove_folder(to);
  }
  return filled;
}

}  // namespace rocmcheck
