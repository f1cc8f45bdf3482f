#pragma once

#include <set>

#include "formats/setup_script.hpp"
#include "knowledge/knowledge.hpp"
#include "model/facts/source_scan.hpp"

namespace rocmcheck::source {

// For each source of the build, itself and the project's headers that it may include on ROCm.
using IncludedFiles = std::map<std::string, std::set<std::string>>;
IncludedFiles included_files(const ProjectFiles& tree, const BuildPlan& plan);

// Whether the file is in a folder of other people's libraries.
bool is_vendored(const Knowledge& knowledge, std::string_view file);
// The included files, less those.
std::set<std::string> own_files(const Knowledge& knowledge, const IncludedFiles& included);

// Notes the places in those files that compile and may still be wrong: with 64 lanes, or because ROCm skips them.
void find_silent_faults(const Knowledge& knowledge, const ProjectFiles& tree, const BuildPlan& plan, SourceScan& scan);

}  // namespace rocmcheck::source
