#pragma once

// What glibc's loader would do with torch and each extension, worked out from their files.

#include <optional>
#include <vector>

#include "model/text.hpp"
#include "model/version.hpp"
#include "util/reflect.hpp"

namespace rocmcheck {

// `loaded` is a library that the process already has, and `preloaded` one that Python code loads by its path.
ROCMCHECK_ENUM(FoundBy, loaded, preloaded, path, rpath, ld_library_path, runpath, cache, default_folder)

struct ResolvedLibrary {
  Path name;  // As DT_NEEDED has it.
  Path path;
  FoundBy found_by = FoundBy::loaded;
  ROCMCHECK_FIELDS(name, path, found_by)
};

struct MissingLibrary {
  Path name;
  Path needed_by;
  std::vector<Path> searched;         // The folders that came before ld.so.cache.
  std::optional<Text> damage;         // Set when the search ended at a file that is no usable library.
  std::optional<Path> elsewhere;      // A copy where the loader does not look.
  std::optional<Path> other_release;  // The same library under another soname, which the process has or would find.
  ROCMCHECK_FIELDS(name, needed_by, searched, damage, elsewhere, other_release)
};

struct MissingVersion {
  Text version;  // GLIBCXX_3.4.30
  Path needed_by;
  Path library;
  std::optional<Text> newest;     // The library's last version of that family.
  std::optional<Path> elsewhere;  // Another copy of the library, which has it.
  ROCMCHECK_FIELDS(version, needed_by, library, newest, elsewhere)
};

struct MissingSymbol {
  Text name;
  Text demangled;
  std::optional<Text> version;
  Path needed_by;
  std::optional<Path> expected_in;  // Known for a versioned symbol, and where `similar` is.
  std::optional<Text> similar;      // An overload that is there, demangled.
  bool is_unlinked = false;  // `expected_in` has the very symbol, but is not among the libraries that are searched.
  ROCMCHECK_FIELDS(name, demangled, version, needed_by, expected_in, similar, is_unlinked)
};

struct LoadedRocmLibrary {
  Path name;
  Path path;  // With links resolved.
  Path needed_by;
  FoundBy found_by = FoundBy::loaded;
  bool comes_with_torch = false;
  std::optional<Version> release;
  std::optional<Version> hip_version;  // Of the HIP runtime only. It may be the major version alone.
  ROCMCHECK_FIELDS(name, path, needed_by, found_by, comes_with_torch, release, hip_version)
};

// `import torch`, or loading one library after that. It lists only what this step adds to the process.
struct LibraryLoad {
  Path path;
  std::optional<std::string> package;
  // For torch, every library. For an extension, those that it names itself and those that it brings in.
  std::vector<ResolvedLibrary> libraries;
  std::vector<LoadedRocmLibrary> rocm_libraries;
  std::vector<MissingLibrary> missing_libraries;
  std::vector<MissingVersion> missing_versions;
  std::vector<MissingSymbol> missing_symbols;  // The first few.
  std::size_t missing_symbol_count = 0;
  std::vector<Path> executable_stacks;  // The libraries that ask for one.
  ROCMCHECK_FIELDS(path, package, libraries, rocm_libraries, missing_libraries, missing_versions, missing_symbols,
                   missing_symbol_count, executable_stacks)

  bool resolves() const { return missing_libraries.empty() && missing_versions.empty() && missing_symbol_count == 0; }
};

struct Loading {
  std::optional<Version> glibc;
  bool stack_is_executable = false;  // From the start, by the interpreter's own header or a tunable.
  std::optional<bool> torch_cxx11_abi;
  std::optional<LibraryLoad> torch;
  std::vector<LibraryLoad> extensions;
  ROCMCHECK_FIELDS(glibc, stack_is_executable, torch_cxx11_abi, torch, extensions)
};

}  // namespace rocmcheck
