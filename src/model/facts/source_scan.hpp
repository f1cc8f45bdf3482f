#pragma once

#include <optional>
#include <vector>

#include "model/facts/log.hpp"
#include "model/text.hpp"
#include "model/version.hpp"
#include "util/reflect.hpp"

namespace rocmcheck {

// unmapped       a CUDA name or header that hipify leaves as it is
// not_hipified   one that hipify knows, in a file that it does not convert
// not_in_rocm    a HIP name or header that this ROCm lacks
// changed        a use of a HIP name that this ROCm defines differently
// retired_macro  an #if on a macro that this ROCm no longer defines
// cuda_only      a library or intrinsic that has no HIP form
// spaced_launch  a kernel launch with a space inside its <<< or >>>
// old_standard   a -std option that is too old for torch's headers
// cuda_link      a library of CUDA's that setup.py links
ROCMCHECK_ENUM(SourceIssueKind, unmapped, not_hipified, not_in_rocm, changed, retired_macro, cuda_only, inline_ptx,
               nvcc_flag, spaced_launch, old_standard, cuda_link)

struct SourcePlace {
  Path file;  // Below the project's top.
  std::uint64_t line = 0;
  Text text;  // The line.
  ROCMCHECK_FIELDS(file, line, text)
};

// One name, header, instruction or flag, with its uses.
struct SourceIssue {
  SourceIssueKind kind = SourceIssueKind::unmapped;
  Text name;                     // As written.
  std::optional<Text> hip_name;  // What hipify makes of it or, if unmapped, a HIP name in this ROCm that it could have.
  bool compiled = true;          // False where it cannot be told that the compiler gets there.
  bool has_own_form = false;     // The project declares a function of this name too.
  bool unused = false;           // It is a header, and no source uses what it declares.
  std::uint64_t count = 0;
  std::vector<SourcePlace> places;  // The first few.
  ROCMCHECK_FIELDS(kind, name, hip_name, compiled, has_own_form, unused, count, places)
};

// Code that may compute wrongly on a GPU with 64 lanes.
struct LaneSite {
  Text what;
  SourcePlace place;
  ROCMCHECK_FIELDS(what, place)
};

struct EmptySubmodule {
  Path path;
  bool needed = false;  // The profile or a compiled source asks for it.
  std::optional<SourcePlace> included_at;
  ROCMCHECK_FIELDS(path, needed, included_at)
};

// The least change with which setup.py builds GPU code: a variable, a visible GPU, nvcc and CUDA_HOME, or a CUDA torch.
ROCMCHECK_ENUM(ScriptNeed, variable, gpu, cuda_toolkit, cuda_torch)

// A test in setup.py that keeps this build from making GPU code.
struct ScriptGate {
  ScriptNeed needs = ScriptNeed::variable;
  std::optional<Text> setting;      // NAME=value, where it needs a variable.
  std::optional<SourcePlace> test;  // The line that seems to ask for it.
  std::optional<SourcePlace> stop;  // The line that raises an error. Without one, the build goes on for the CPU.
  ROCMCHECK_FIELDS(needs, setting, test, stop)
};

struct CompileError {
  std::uint64_t log_line = 0;
  Text message;
  std::optional<SourcePlace> place;  // The project's own line that has the error, or that led to it.
  ROCMCHECK_FIELDS(log_line, message, place)
};

// The first source that hipify or a compiler refused.
struct CompileFailure {
  Path source;               // It is setup.py when the fault is in the flags, or in converting the sources.
  bool built = true;         // The build surely compiles this source.
  bool exact = true;         // All of its flags and include folders were known.
  std::optional<Path> twin;  // hipify gives this source the same name as `source`, so they share an object file.
  std::vector<CompileError> errors;
  Log log;
  ROCMCHECK_FIELDS(source, built, exact, twin, errors, log)
};

// What the compilers said of the sources under `preflight --compile`.
struct CompileCheck {
  Strings targets;
  std::uint64_t sources = 0;
  std::uint64_t passed = 0;
  bool whole = false;       // These sources are surely all that the build compiles.
  bool with_cures = false;  // They were compiled with the flags that the scan's fixes add.
  std::optional<CompileFailure> failure;
  std::vector<CompileFailure> more_failures;  // `port` goes on after a source that it cannot repair.
  ROCMCHECK_FIELDS(targets, sources, passed, whole, with_cures, failure, more_failures)

  bool is_clean() const { return whole && passed == sources && !failure; }
};

// What reading one project's sources showed.
struct SourceScan {
  Path path;  // The folder or sdist.
  Text package;
  std::optional<Version> version;
  bool is_git_checkout = false;
  std::uint64_t gpu_sources = 0;  // .cu and .hip files in the tree.
  std::uint64_t files_read = 0;
  std::optional<bool> builds_gpu_code;  // Whether setup.py builds a CUDAExtension here, if that can be told.
  bool includes_torch_context = false;  // A compiled source includes ATen/cuda/CUDAContext.h.
  std::vector<Text> rocm_headers;       // Those that compiled sources include, after hipify.
  std::optional<Version> hip_version;   // Of the headers that were read.
  std::vector<SourceIssue> issues;
  std::vector<EmptySubmodule> empty_submodules;
  std::optional<ScriptGate> gate;
  std::optional<CompileCheck> compile;
  std::vector<LaneSite> lane_sites;
  std::vector<SourcePlace> skipped_code;  // The tests that keep ROCm from GPU code that it needs.
  Path place_for_copy;                    // A name beside the folder that nothing has yet.
  bool lanes_have_repair = false;         // `port` can confine all the lane sites to 32 lanes.
  bool skipped_code_has_ptx = false;
  bool knows_rocm = false;  // Its setup.py tests for ROCm.
  ROCMCHECK_FIELDS(path, package, version, is_git_checkout, gpu_sources, files_read, builds_gpu_code,
                   includes_torch_context, rocm_headers, hip_version, issues, empty_submodules, gate, compile,
                   lane_sites, lanes_have_repair, skipped_code, skipped_code_has_ptx, place_for_copy, knows_rocm)
};

}  // namespace rocmcheck
