#pragma once

// Edits to a build script that take effect only with a ROCm torch. They test torch.version.hip.

#include <functional>

#include "formats/edited_text.hpp"
#include "util/strings.hpp"

namespace rocmcheck::python {

// The script with spaces in place of its comments and of the contents of its strings.
std::string bare_script(std::string_view script);

// An item of a list, or what is appended to one.
struct ScriptWord {
  std::string text;    // The value of the string that it starts with.
  bool whole = false;  // It is that string alone.
  std::size_t line = 0;
  std::string_view code;  // The whole item. A word of a split string has none.
};

// What becomes of a word on ROCm: nothing if it stays, or else the words in its place. `previous` may be null.
using WordChange = std::function<std::optional<Strings>(const ScriptWord& word, const ScriptWord* previous)>;

// Gives each list in which a word changes a twin for ROCm, or changes the twin that it has. It guards each append() of
// a word that goes.
Replacements change_words_on_rocm(std::string_view script, const WordChange& change);

// Ways to let a ROCm torch past each test for CUDA, nvcc or a GPU, and past the statements on the `failing` lines that
// need an answer of theirs. Each is to be tried alone.
std::vector<Replacements> ways_past_cuda(std::string_view script, const std::vector<int>& failing);

// Adds the folder to each CUDAExtension's include_dirs, on CUDA too. Its name must need no escapes.
Replacements add_include_folder(std::string_view script, const std::string& folder);

bool knows_rocm(std::string_view script);

// The reader of a script does not follow the methods of its own builder class.
std::optional<std::size_t> line_of_builder_that_needs_cuda(std::string_view script);

// Nothing if the script's top level has `import torch` before its other imports from torch.
Replacements import_torch(std::string_view script);

}  // namespace rocmcheck::python
