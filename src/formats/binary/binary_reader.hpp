// Which GPU code a library, program, object or code object holds.
#pragma once

#include "formats/binary/kpack.hpp"
#include "formats/binary/magic.hpp"
#include "formats/binary/offload_bundle.hpp"

namespace rocmcheck {

// True for the formats that read_binary() takes.
bool is_binary(Magic magic);

struct BinaryContents {
  Binary binary;  // Without a path. A split library still needs link_kpack_archives().
  std::optional<KpackIndex> kpack_index;
};

// Damage is an error, never a binary without GPU code.
Result<BinaryContents> read_binary(ByteSource& source, ReadDepth depth = ReadDepth::headers);

}  // namespace rocmcheck
