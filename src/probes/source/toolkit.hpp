#pragma once

#include "formats/source/preprocessor.hpp"
#include "probes/source/rocm_headers.hpp"

namespace rocmcheck::source {

// What a project's sources are converted and compiled with.
struct Toolkit {
  const Knowledge* knowledge = nullptr;
  RocmHeaders* headers = nullptr;
  HipifyMap hipify;
  std::optional<Version> hip_version;
  Strings device_flags;  // From the compiler, torch's builder and the variables.
  Strings host_flags;
  bool renames_flags = false;  // The builder turns -DWITH_CUDA among the device's flags into -DWITH_HIP.
};

// The error says why torch's hipify map cannot be had.
Result<Toolkit> load_toolkit(const Host& host, const Knowledge& knowledge, const Facts& facts,
                             const Variables& variables, RocmHeaders& headers);

// The toolkit's flags, then the extension's own.
CompileFlags flags_for(const Toolkit& toolkit, const GpuExtension& extension, std::string_view source);

// `toolkit` must outlive the result.
Outside describe_outside(const Toolkit& toolkit);

// A header of the compiler, torch, Python, CUDA or ROCm.
bool is_known_header(const Toolkit& toolkit, std::string_view header);

}  // namespace rocmcheck::source
