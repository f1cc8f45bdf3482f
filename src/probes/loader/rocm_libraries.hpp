#pragma once

#include "knowledge/knowledge.hpp"
#include "model/facts.hpp"
#include "probes/loader/process_image.hpp"

namespace rocmcheck {

// The library folders of the rocm-sdk wheels on sys.path.
Strings sdk_library_folders(const Host& host, const Knowledge& knowledge, const Facts& facts);

// Which release a loaded ROCm library is of. `torch_folders` hold those that come with torch.
LoadedRocmLibrary describe_rocm_library(const Host& host, const Knowledge& knowledge, const Facts& facts,
                                        const Strings& torch_folders, const LoadedObject& object);

}  // namespace rocmcheck
