#include <filesystem>
#include <set>

#include "host/process.hpp"
#include "knowledge/cuda_libraries.hpp"
#include "probes/binary.hpp"
#include "probes/compile/jobs.hpp"
#include "probes/source/scan_sources.hpp"
#include "util/paths.hpp"

namespace rocmcheck::compile {
namespace {

constexpr std::size_t largest_source = std::size_t{16} << 20U;
constexpr std::size_t largest_copy = std::size_t{1} << 30U;
constexpr auto copies_top = "project";

class Copier {
 public:
  Copier(const Host& host, const Knowledge& knowledge, const TemporaryFolder& folder)
      : host_(&host), data_files_(&scan_words(knowledge, "data-files")), folder_(&folder) {}

  // Links to folders are followed, unless they lead back to a folder that is being copied.
  Result<void> copy_folder(const std::string& from, const std::string& to) {
    const auto real = host_->real_path(from).value_or(from);
    const auto entries = host_->list(from).value_or(std::vector<FolderEntry>());
    const bool is_top = open_folders_.empty();
    if ((!is_top && source::is_python_environment(entries)) || !open_folders_.insert(real).second) {
      return {};
    }
    for (const auto& entry : entries) {
      const auto path = join_path(from, entry.name);
      Result<void> copied;
      if (entry.type != FileType::regular && host_->is_folder(path)) {
        const bool is_left_out =
            matches_any_glob(entry.name, *data_files_) || is_inside(real, host_->real_path(path).value_or("/"));
        copied = is_left_out ? Result<void>() : copy_folder(path, join_path(to, entry.name));
      } else if (may_be_included(entry.name)) {
        const auto text = host_->read_bytes(path, largest_source);
        copied = text ? add(join_path(to, entry.name), *text) : Result<void>();
      }
      if (!copied || was_interrupted()) {
        return copied ? fail("interrupted") : copied;
      }
    }
    open_folders_.erase(real);
    return {};
  }

  // Returns the folder of the archive that holds the project.
  Result<std::string> copy_archive(const std::string& archive, const std::string& to) {
    Strings files;
    const auto copy_member = [&](const ArchiveMember& member, ArchiveReader& reader) -> Result<void> {
      const auto name = normal_path(member.name);
      if (member.type != MemberType::file || name.starts_with('/') || name.starts_with("..")) {
        return {};
      }
      files.push_back(name);
      if (!may_be_included(file_name(name)) || member.size > largest_source) {
        return {};
      }
      return reader.read_all(largest_source).and_then([&](const auto& text) { return add(join_path(to, name), text); });
    };
    return for_each_archive_member(*host_, archive, copy_member).map([&] {
      return normal_path(join_path(to, source::common_folder(files)));
    });
  }

 private:
  bool may_be_included(std::string_view name) const { return !matches_any_glob(to_lower(name), *data_files_); }

  Result<void> add(const std::string& path, std::string_view text) {
    if (contains(path, "\n")) {
      return {};
    }
    if (was_interrupted()) {
      return fail("interrupted");
    }
    bytes_ += text.size();
    if (bytes_ > largest_copy) {
      return fail("its files come to more than 1 GiB");
    }
    return folder_->add_file(path, text);
  }

  const Host* host_;
  const Strings* data_files_;
  const TemporaryFolder* folder_;
  std::set<std::string> open_folders_;
  std::size_t bytes_ = 0;
};

}  // namespace

void link_surroundings(const Host& host, std::string project, std::string copy) {
  constexpr int levels_above = 3;
  for (int level = 0; level < levels_above && project != "/"; ++level) {
    project = parent_path(project);
    copy = parent_path(copy);
    for (const auto& entry : host.list(project).value_or(std::vector<FolderEntry>())) {
      std::error_code taken;
      std::filesystem::create_symlink(join_path(project, entry.name), join_path(copy, entry.name), taken);
    }
  }
}

Result<std::string> copy_sources(const Host& host, const Knowledge& knowledge, const std::string& project,
                                 const TemporaryFolder& folder) {
  Copier copier(host, knowledge, folder);
  if (!host.is_folder(project)) {
    return copier.copy_archive(project, "sdist");
  }
  // The copy has the project's own path, so that an include such as "../../project/x.h" stays within it.
  const auto real = host.real_path(project).value_or(project);
  const auto copy = copies_top + real;
  return folder.add_file(join_path(copy, "setup.py"), "")
      .and_then([&] { return copier.copy_folder(real, copy); })
      .map([&] {
        link_surroundings(host, real, join_path(folder.path(), copy));
        return std::string(copy);
      });
}

}  // namespace rocmcheck::compile
