#pragma once

#include "model/facts/source_scan.hpp"
#include "probes/source/toolkit.hpp"

namespace rocmcheck::source {

// What the scan could not get to.
struct Shortfall {
  std::size_t unscanned_sources = 0;
  Strings missing_header_folders;
};

// Scans the sources of each extension, and the tree's other GPU sources where the plan may have left some out.
Shortfall scan_sources(const ProjectFiles& tree, const BuildPlan& plan, const Toolkit& toolkit, SourceScan& scan);

}  // namespace rocmcheck::source
