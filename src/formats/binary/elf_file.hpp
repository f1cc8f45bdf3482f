// The header and the sections of a 64-bit little-endian ELF file.
#pragma once

#include <elf.h>

#include <optional>
#include <vector>

#include "formats/binary/region.hpp"

namespace rocmcheck {

// Values of e_machine that older elf.h files lack.
constexpr std::uint16_t cuda_machine = 190;
constexpr std::uint16_t amdgpu_machine = 224;

// Nothing for a sound 32-bit or big-endian file, which no ROCm platform uses.
std::optional<Elf64_Ehdr> read_elf_header(const Region& file);

// The program headers. Their segments are not checked against the file's size.
std::vector<Elf64_Phdr> read_segments(const Region& file, const Elf64_Ehdr& header);

struct Section {
  std::string name;
  std::uint32_t type = SHT_NULL;
  // Empty for a section that takes no room in the file.
  Region bytes;
};

// The sections whose names `wanted` accepts. Checks that every section lies inside the file.
std::vector<Section> read_sections(const Region& file, const Elf64_Ehdr& header, bool (*wanted)(std::string_view name));

}  // namespace rocmcheck
