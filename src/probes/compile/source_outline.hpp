#pragma once

#include "probes/source/toolkit.hpp"

namespace rocmcheck::compile {

// What decides how a GPU source is compiled.
struct SourceOutline {
  // The largest of torch's headers that it includes before any code or macro of its own, or "". Parsing that header
  // takes most of the compiler's time, and gives the same result for every such source.
  std::string leading_header;
  // hipcc's pass for the GPU parses the host's code too, so only some sources can fail in the pass for the host alone.
  bool needs_host_pass = true;
  bool has_host_extremes = false;  // Code outside its GPU functions calls min or max.
};

class Outliner {
 public:
  // The arguments must outlive it.
  Outliner(const ProjectFiles& tree, const source::Toolkit& toolkit);

  SourceOutline outline(const GpuExtension& extension, const std::string& source);
  // Counts the words of this [[scan_words]] list that the file holds.
  std::size_t count_words(const std::string& file, std::string_view list) const;

 private:
  const ProjectFiles* tree_;
  const source::Toolkit* toolkit_;
  source::Words words_;
  source::Project project_;
  source::Outside outside_;
};

}  // namespace rocmcheck::compile
