#pragma once

// The libraries that a process would have, after the dlopen calls made so far. Nothing is really loaded.

#include "probes/loader/library_search.hpp"

namespace rocmcheck {

// RTLD_LOCAL and RTLD_GLOBAL.
enum class Visibility : std::uint8_t { local, global };

struct LoadedObject {
  PlacedLibrary library;
  std::string name;  // By which it was first asked for.
  FoundBy found_by = FoundBy::path;
  std::optional<std::size_t> needed_by;
  std::vector<std::size_t> dependencies;
  bool is_complete = true;  // Every library that it needs was found.
};

// What one dlopen did. Numbers are indexes into ProcessImage::objects().
struct OpenStep {
  std::size_t first_new = 0;
  std::size_t end_new = 0;
  std::vector<std::size_t> scope;  // Where the new objects' symbols are looked up, in order.
  std::vector<ResolvedLibrary> libraries;
  std::vector<MissingLibrary> missing;
};

// A copy is a process that goes its own way from here.
class ProcessImage {
 public:
  explicit ProcessImage(LibrarySearch& search) : search_(&search) {}

  // Loads the program, which may lack a file, and LD_PRELOAD's libraries. Call it first.
  void start(const PlacedLibrary& program, const std::vector<std::string_view>& preloads);
  OpenStep open(const PlacedLibrary& library, Visibility visibility);
  // By name, as the program would. One that is not found is passed over.
  void open_named(const std::string& name, Visibility visibility);

  const std::vector<LoadedObject>& objects() const { return objects_; }
  const LoadedObject* named(std::string_view name) const;
  bool has_global(std::string_view symbol) const;

 private:
  std::size_t add(LoadedObject object);
  OpenStep load_tree(std::vector<std::size_t> tree, std::size_t first_new, Visibility visibility);
  void load_dependencies(std::size_t index, bool is_root, OpenStep& step);
  std::vector<PlacedLibrary> chain_from(std::optional<std::size_t> index) const;

  LibrarySearch* search_;
  std::vector<LoadedObject> objects_;
  std::unordered_map<std::string, std::size_t> by_name_;
  std::vector<std::size_t> global_scope_;
  std::optional<std::size_t> program_;
};

}  // namespace rocmcheck
