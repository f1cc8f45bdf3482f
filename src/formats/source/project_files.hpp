#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "util/strings.hpp"

namespace rocmcheck {

// A project's files, from a folder or an archive, by their paths below its top. A file is read when first asked for.
class ProjectFiles {
 public:
  using Reader = std::function<std::optional<std::string>(const std::string& path)>;

  explicit ProjectFiles(Reader reader) : reader_(std::move(reader)) {}
  ProjectFiles(ProjectFiles&&) = default;
  ProjectFiles& operator=(ProjectFiles&&) = default;
  ProjectFiles(const ProjectFiles&) = delete;
  ProjectFiles& operator=(const ProjectFiles&) = delete;
  ~ProjectFiles() = default;

  void add_file(const std::string& path);
  void add_folder(const std::string& path);
  void add_unreadable(const std::string& folder) { contents_.try_emplace(folder); }

  bool has_file(std::string_view path) const { return files_.contains(path); }
  bool has_folder(std::string_view path) const { return path == "." || folders_.contains(path); }
  const std::set<std::string, std::less<>>& files() const { return files_; }
  // Files at any depth, sorted.
  Strings files_in(std::string_view folder) const;
  // Files whose path ends with these whole components.
  Strings files_ending_with(std::string_view tail) const;

  // Null when the file is not there or cannot be read. The text lives as long as the tree.
  const std::string* read(const std::string& path) const;
  Strings unreadable() const;

 private:
  Reader reader_;
  std::set<std::string, std::less<>> files_;
  std::set<std::string, std::less<>> folders_;
  std::multimap<std::string_view, std::string_view> by_name_;
  mutable std::map<std::string, std::optional<std::string>> contents_;
};

// `path` as seen from `folder`, without "." and "..". The top of the tree is ".".
std::string tree_path(std::string_view folder, std::string_view path);

}  // namespace rocmcheck
