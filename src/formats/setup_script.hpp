#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "formats/source/project_files.hpp"

namespace rocmcheck {

// A compiler argument or an include folder.
struct BuildWord {
  std::string text;
  int line = 0;           // In setup.py, or 0.
  bool sure = true;       // It is surely passed.
  bool whole = true;      // Otherwise `text` is only its start.
  bool is_macro = false;  // From define_macros or undef_macros.
};

struct CompileFlags {
  std::vector<BuildWord> words;
  bool complete = true;  // No other macro is defined on the command line.
};

// One CUDAExtension. Paths are paths in the tree, but for include folders outside it, which are absolute.
struct GpuExtension {
  std::vector<BuildWord> sources;
  std::vector<BuildWord> include_folders;
  bool knows_include_folders = true;
  CompileFlags device_flags;
  CompileFlags host_flags;
  bool sure = true;  // It is surely built, and by torch's own builder.
};

struct BuildPlan {
  std::vector<GpuExtension> extensions;
  bool complete = false;  // setup.py compiles nothing else with hipcc.
};

// The build that setup.py is started for.
struct BuildSetting {
  std::optional<std::string> torch_version;
  std::optional<std::string> hip_version;
  std::string rocm_path;
  std::map<std::string, std::string, std::less<>> variables;
  Strings options;
  bool gpu_visible = true;
};

// Works out what setup.py would compile with a ROCm torch. The script is read, never run.
BuildPlan read_setup_script(const ProjectFiles& tree, const BuildSetting& setting);

}  // namespace rocmcheck
