#pragma once

#include <optional>
#include <vector>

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
ROCMCHECK_ENUM(SourceIssueKind, unmapped, not_hipified, not_in_rocm, changed, retired_macro, cuda_only, inline_ptx,
               nvcc_flag)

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
  std::uint64_t count = 0;
  std::vector<SourcePlace> places;  // The first few.
  ROCMCHECK_FIELDS(kind, name, hip_name, compiled, has_own_form, count, places)
};

struct EmptySubmodule {
  Path path;
  bool needed = false;  // The profile or a compiled source asks for it.
  std::optional<SourcePlace> included_at;
  ROCMCHECK_FIELDS(path, needed, included_at)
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
  ROCMCHECK_FIELDS(path, package, version, is_git_checkout, gpu_sources, files_read, builds_gpu_code,
                   includes_torch_context, rocm_headers, hip_version, issues, empty_submodules)
};

}  // namespace rocmcheck
