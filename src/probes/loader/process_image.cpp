#include "probes/loader/process_image.hpp"

#include "formats/binary/limits.hpp"
#include "util/trace.hpp"

namespace rocmcheck {

const LoadedObject* ProcessImage::named(std::string_view name) const {
  const auto found = by_name_.find(std::string(name));
  return found == by_name_.end() ? nullptr : &objects_[found->second];
}

bool ProcessImage::has_global(std::string_view symbol) const {
  const Import wanted = import_named(symbol);
  return std::ranges::any_of(global_scope_,
                             [&](std::size_t index) { return objects_[index].library.file->symbols.defines(wanted); });
}

// One file is loaded once, whichever names lead to it. Later it answers to those names and to its soname.
std::size_t ProcessImage::add(LoadedObject object) {
  const LibraryFile* file = object.library.file;
  const auto known = std::ranges::find(objects_, file, [](const LoadedObject& other) { return other.library.file; });
  const auto index = static_cast<std::size_t>(known - objects_.begin());
  by_name_.emplace(object.name, index);
  if (index == objects_.size()) {
    check_limit(index, binary_limits::needed_libraries, "libraries in one process");
    if (!file->dynamic.soname.empty()) {
      by_name_.emplace(file->dynamic.soname, index);
    }
    objects_.push_back(std::move(object));
  }
  return index;
}

std::vector<PlacedLibrary> ProcessImage::chain_from(std::optional<std::size_t> index) const {
  std::vector<PlacedLibrary> chain;
  for (; index; index = objects_[*index].needed_by) {
    chain.push_back(objects_[*index].library);
  }
  return chain;
}

void ProcessImage::load_dependencies(std::size_t index, bool is_root, OpenStep& step) {
  const std::vector<PlacedLibrary> chain = chain_from(index);
  for (const auto& name : chain.front().file->dynamic.needed) {
    if (const auto known = by_name_.find(name); known != by_name_.end()) {
      objects_[index].dependencies.push_back(known->second);
      if (is_root) {
        step.libraries.push_back({name, objects_[known->second].library.path, FoundBy::loaded});
      }
      continue;
    }
    SearchResult found = search_->find(name, chain);
    trace("{} needs {}: {}", chain.front().path, name,
          found.library.file != nullptr ? found.library.path : "not found");
    if (found.library.file != nullptr) {
      const std::size_t added =
          add({.library = found.library, .name = name, .found_by = found.found_by, .needed_by = index});
      objects_[index].dependencies.push_back(added);
      step.libraries.push_back({name, objects_[added].library.path, found.found_by});
      continue;
    }
    objects_[index].is_complete = false;
    if (std::ranges::find(step.missing, name, &MissingLibrary::name) == step.missing.end()) {
      auto& missing = step.missing.emplace_back(
          MissingLibrary{.name = name, .needed_by = chain.front().path, .searched = std::move(found.searched)});
      if (found.damage) {
        missing.damage = fmt::format("{}: {}", found.library.path, *found.damage);
      }
    }
  }
}

OpenStep ProcessImage::load_tree(std::vector<std::size_t> tree, std::size_t first_new, Visibility visibility) {
  OpenStep step{.first_new = first_new};
  // Breadth first, as the loader goes: the order decides which of two libraries with one name wins.
  for (std::size_t position = 0; position < tree.size(); ++position) {
    const std::size_t index = tree[position];
    if (index >= step.first_new) {
      load_dependencies(index, position == 0, step);
    }
    for (const std::size_t dependency : objects_[index].dependencies) {
      add_once(tree, dependency);
    }
  }
  step.end_new = objects_.size();
  step.scope = global_scope_;
  for (const std::size_t index : tree) {
    add_once(step.scope, index);
  }
  if (visibility == Visibility::global) {
    global_scope_ = step.scope;
  }
  return step;
}

OpenStep ProcessImage::open(const PlacedLibrary& library, Visibility visibility) {
  const std::size_t first_new = objects_.size();
  return load_tree({add({.library = library, .name = library.path, .needed_by = program_})}, first_new, visibility);
}

void ProcessImage::start(const PlacedLibrary& program, const std::vector<std::string_view>& preloads) {
  std::vector<std::size_t> tree;
  if (program.file != nullptr) {
    program_ = tree.emplace_back(add({.library = program, .name = program.path}));
  }
  // They come before the program's own libraries, and so win under the same soname.
  for (const auto name : preloads) {
    const SearchResult found = search_->find(std::string(name), chain_from(program_));
    if (found.library.file != nullptr) {
      add_once(tree, add({.library = found.library,
                          .name = std::string(name),
                          .found_by = FoundBy::preloaded,
                          .needed_by = program_}));
    }
  }
  load_tree(std::move(tree), 0, Visibility::global);
}

void ProcessImage::open_named(const std::string& name, Visibility visibility) {
  const LoadedObject* known = named(name);
  const PlacedLibrary library = known != nullptr ? known->library : search_->find(name, chain_from(program_)).library;
  if (library.file != nullptr) {
    open(library, visibility);
  }
}

}  // namespace rocmcheck
