#pragma once

#include <map>
#include <optional>

#include "formats/setup_script.hpp"
#include "formats/source/tokens.hpp"

namespace rocmcheck::source {

struct TokenizedFile {
  SourceFile file;
  std::vector<Chunk> chunks;
  bool is_guarded = false;  // An include guard encloses it.
};

// Where an #include leads.
struct Resolution {
  const TokenizedFile* file = nullptr;  // Null for a header that is not the project's.
  bool sure = true;
};

// A project's sources, each tokenized once however many others include it.
class Project {
 public:
  Project(const ProjectFiles& tree, Words& words) : tree_(&tree), words_(&words) {}

  // Null when the file cannot be read.
  const TokenizedFile* open(const std::string& path, bool hipified);
  // Finds a header as the compiler does, and decides as hipify does whether it has been converted.
  Resolution resolve(const Token& header, bool hipify_follows, const GpuExtension& extension);

  Words& words() { return *words_; }
  std::size_t file_count() const { return files_.size(); }

 private:
  const ProjectFiles* tree_;
  Words* words_;
  std::map<std::pair<std::string, bool>, TokenizedFile> files_;
};

// A header token without its quotes or angle brackets.
std::string_view header_path(const Word& header);
// A file that hipcc compiles if setup.py lists it, and one that is meant to be listed.
bool is_device_source(std::string_view path);
bool is_gpu_source(std::string_view path);
// A copy that an earlier build's hipify left in the tree.
bool is_hipify_output(std::string_view text);

}  // namespace rocmcheck::source
