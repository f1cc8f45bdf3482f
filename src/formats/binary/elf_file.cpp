#include "formats/binary/elf_file.hpp"

#include <gelf.h>
#include <libelf.h>

#include <memory>

#include "formats/binary/limits.hpp"

namespace rocmcheck {
namespace {

bool is_other_elf_kind(const Region& file) {
  constexpr std::uint64_t header_size_offset_32 = offsetof(Elf32_Ehdr, e_ehsize);
  constexpr std::uint64_t header_size_offset_64 = offsetof(Elf64_Ehdr, e_ehsize);
  const auto elf_class = file.get<std::uint8_t>(EI_CLASS);
  const auto encoding = file.get<std::uint8_t>(EI_DATA);
  const std::uint64_t low_byte = encoding == ELFDATA2MSB ? 1 : 0;
  if (elf_class == ELFCLASS32) {
    return file.get<std::uint8_t>(header_size_offset_32 + low_byte) == sizeof(Elf32_Ehdr);
  }
  return encoding == ELFDATA2MSB && file.get<std::uint8_t>(header_size_offset_64 + low_byte) == sizeof(Elf64_Ehdr);
}

template <typename T>
void store(std::string& bytes, std::uint64_t offset, const T& value) {
  std::memcpy(&bytes.at(offset), &value, sizeof(T));
}

// libelf wants a whole file, and a wheel's member never is one. So it gets a small one: the
// header, the section table and the section names, moved together.
std::string section_table_excerpt(const Region& file, Elf64_Ehdr header) {
  if (header.e_shentsize != sizeof(Elf64_Shdr)) {
    throw_corrupt("the ELF header gives a wrong size for section headers");
  }
  // Counts that do not fit the header's 16 bits are in section 0.
  const auto first = file.part(header.e_shoff, sizeof(Elf64_Shdr), "the section table").get<Elf64_Shdr>(0);
  const std::uint64_t count = header.e_shnum != 0 ? header.e_shnum : first.sh_size;
  const std::uint64_t names_index = header.e_shstrndx != SHN_XINDEX ? header.e_shstrndx : first.sh_link;
  check_limit(count, binary_limits::sections, "sections");

  auto table = file.part(header.e_shoff, count * sizeof(Elf64_Shdr), "the section table").read_all();
  auto names = load<Elf64_Shdr>(table, names_index * sizeof(Elf64_Shdr));
  if (names.sh_type != SHT_STRTAB || (names.sh_flags & SHF_COMPRESSED) != 0) {
    throw_corrupt("the table of section names is missing");
  }
  check_limit(names.sh_size, binary_limits::section_names_size, "bytes of section names");
  const Region name_bytes = file.part(names.sh_offset, names.sh_size, "the table of section names");

  names.sh_offset = sizeof(header) + table.size();
  store(table, names_index * sizeof(Elf64_Shdr), names);
  header.e_shoff = sizeof(header);
  header.e_phoff = 0;
  header.e_phnum = 0;
  std::string excerpt(sizeof(header), '\0');
  store(excerpt, 0, header);
  return excerpt + table + name_bytes.read_all();
}

[[noreturn]] void throw_libelf_error() {
  throw_corrupt(std::string("libelf: ") + elf_errmsg(-1));
}

}  // namespace

std::optional<Elf64_Ehdr> read_elf_header(const Region& file) {
  if (is_other_elf_kind(file.part(0, sizeof(Elf32_Ehdr) + 2, "the ELF header"))) {
    return std::nullopt;
  }
  const auto header = file.part(0, sizeof(Elf64_Ehdr), "the ELF header").get<Elf64_Ehdr>(0);
  if (header.e_ident[EI_CLASS] != ELFCLASS64 || header.e_ident[EI_DATA] != ELFDATA2LSB ||
      header.e_ident[EI_VERSION] != EV_CURRENT || header.e_ehsize != sizeof(Elf64_Ehdr)) {
    throw_corrupt("the ELF header is not valid");
  }
  return header;
}

std::vector<Elf64_Phdr> read_segments(const Region& file, const Elf64_Ehdr& header) {
  if (header.e_phnum == 0) {
    return {};
  }
  if (header.e_phentsize != sizeof(Elf64_Phdr)) {
    throw_corrupt("the ELF header gives a wrong size for program headers");
  }
  const std::uint64_t size = header.e_phnum * sizeof(Elf64_Phdr);
  const auto table = file.part(header.e_phoff, size, "the program header table").read_all();
  std::vector<Elf64_Phdr> segments(header.e_phnum);
  std::memcpy(segments.data(), table.data(), table.size());
  return segments;
}

std::vector<Section> read_sections(const Region& file, const Elf64_Ehdr& header,
                                   bool (*wanted)(std::string_view name)) {
  if (header.e_shoff == 0) {
    return {};
  }
  std::string excerpt = section_table_excerpt(file, header);
  elf_version(EV_CURRENT);
  const std::unique_ptr<Elf, int (*)(Elf*)> elf(elf_memory(excerpt.data(), excerpt.size()), elf_end);
  std::size_t names_index = 0;
  if (!elf || elf_getshdrstrndx(elf.get(), &names_index) != 0) {
    throw_libelf_error();
  }

  std::vector<Section> sections;
  for (Elf_Scn* scn = elf_nextscn(elf.get(), nullptr); scn != nullptr; scn = elf_nextscn(elf.get(), scn)) {
    GElf_Shdr section{};
    if (gelf_getshdr(scn, &section) == nullptr) {
      throw_libelf_error();
    }
    if (elf_ndxscn(scn) == names_index) {
      continue;
    }
    const char* name = elf_strptr(elf.get(), names_index, section.sh_name);
    if (name == nullptr) {
      throw_corrupt("a section's name lies outside the table of names");
    }
    const bool is_stored = section.sh_type != SHT_NOBITS && section.sh_size != 0;
    const Region bytes =
        is_stored ? file.part(section.sh_offset, section.sh_size, "a section") : file.part(0, 0, "a section");
    const std::string_view bounded(name, strnlen(name, 2 * binary_limits::entry_id_size));
    if (wanted(bounded)) {
      sections.push_back({std::string(bounded), section.sh_type, bytes});
    }
  }
  return sections;
}

}  // namespace rocmcheck
