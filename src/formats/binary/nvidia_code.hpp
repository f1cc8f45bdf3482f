// NVIDIA's fat binaries and cubins, read only far enough to name their targets.
#pragma once

#include "formats/binary/elf_file.hpp"
#include "util/strings.hpp"

namespace rocmcheck {

// Adds to `targets`. The format is not published, so this stops without an error at what it does not know.
void read_fatbin_targets(const Region& bytes, Strings& targets);

std::string cubin_target(const Elf64_Ehdr& header);

}  // namespace rocmcheck
