#pragma once

#include "knowledge/knowledge.hpp"
#include "model/facts.hpp"
#include "probes/loader/process_image.hpp"

namespace rocmcheck {

// After a failed load, looks where the loader does not, for what a fix could use.
class Clues {
 public:
  Clues(const Host& host, const Knowledge& knowledge, const Facts& facts, LibraryStore& store, LibrarySearch& search);

  void add_to(LibraryLoad& load, const ProcessImage& process);

 private:
  // Sound libraries of that name, the likeliest first.
  std::vector<PlacedLibrary> copies_of(const std::string& name, const std::string& needed_by);
  std::optional<std::string> other_release_of(const MissingLibrary& missing, const ProcessImage& process) const;

  std::optional<std::string> copy_that_lacks(const MissingSymbol& missing, const ProcessImage& process);

  const Host* host_;
  const Facts* facts_;
  LibraryStore* store_;
  LibrarySearch* search_;
  Strings folders_;
};

}  // namespace rocmcheck
