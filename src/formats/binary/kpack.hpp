// Split libraries, whose device code lies in per-GPU .kpack archives (ROCm/rocm-kpack).
#pragma once

#include <map>

#include "formats/binary/region.hpp"
#include "model/facts/binary.hpp"

namespace rocmcheck {

struct KpackIndex {
  Path path;
  std::map<std::string, std::vector<TargetId>> bundles;  // By "LIBRARY#INDEX".
  std::optional<std::uint32_t> code_object_version;
};

// These throw FormatError.
KpackIndex read_kpack_index(const Region& file);
KpackReference read_kpack_reference(const Region& reference, const std::optional<Region>& wrappers);
// Fills in the Binary of an archive itself.
void add_kpack_contents(Binary& archive, const KpackIndex& index);

// Gives a split library the bundles that the archives hold for it. A bundle that none holds has no targets.
Result<void> link_kpack_archives(Binary& library, const std::vector<KpackIndex>& archives);

// A search path as a glob for the archives of every GPU. It is relative to the library's folder.
std::string kpack_search_glob(std::string_view search_path);

}  // namespace rocmcheck
