// The records of clang's new offload driver, as in .llvm.offloading (llvm/Object/OffloadBinary.h).
#pragma once

#include "formats/binary/offload_bundle.hpp"

namespace rocmcheck {

void read_offload_binaries(const Region& bytes, BundleReader& bundles);

}  // namespace rocmcheck
