#include "formats/binary/static_library.hpp"

#include <ar.h>

#include "formats/binary/limits.hpp"
#include "util/strings.hpp"

namespace rocmcheck {
namespace {

std::string_view field(std::string_view header, std::size_t offset, std::size_t size) {
  return trim(header.substr(offset, size));
}

// GNU's ar ends a name with a slash, and gives a long one as "/OFFSET" into a table.
std::string member_name(std::string_view name, std::string_view long_names) {
  const auto offset = name.starts_with('/') ? parse_unsigned(name.substr(1)) : std::nullopt;
  if (offset && *offset < long_names.size()) {
    name = long_names.substr(*offset, binary_limits::entry_id_size);
  }
  return std::string(trim(name.substr(0, name.find('\n')), "/"));
}

// A file cut between two members looks whole, but its symbol table still points past the cut.
void check_symbol_table(const Region& table, std::uint64_t file_size) {
  const auto big_endian_word = [&](std::uint64_t index) {
    return __builtin_bswap32(table.get<std::uint32_t>(4 * index));
  };
  const std::uint64_t count = table.size() >= 4 ? big_endian_word(0) : 0;
  if (count != 0 && big_endian_word(count) >= file_size) {
    throw_corrupt("the symbol table names a member past the end of the file");
  }
}

}  // namespace

void for_each_static_member(const Region& file,
                            const std::function<void(const std::string& name, const Region&)>& visit) {
  std::string long_names;
  std::uint64_t offset = SARMAG;
  for (std::uint64_t count = 1; offset < file.size(); ++count) {
    check_limit(count, binary_limits::static_library_members, "members of a static library");
    const std::string header = file.part(offset, sizeof(ar_hdr), "a member's header").read_all();
    const auto size = parse_unsigned(field(header, offsetof(ar_hdr, ar_size), sizeof(ar_hdr::ar_size)));
    if (!size || !header.ends_with(ARFMAG)) {
      throw_corrupt("a member's header is not valid");
    }
    const Region member = file.part(offset + header.size(), *size, "a member");
    const auto name = field(header, offsetof(ar_hdr, ar_name), sizeof(ar_hdr::ar_name));
    if (name == "/") {
      check_symbol_table(member, file.size());
    } else if (name == "//") {
      long_names = member.peek(0, 8 * binary_limits::mebibyte);
    } else if (name.starts_with("#1/")) {
      // BSD's ar puts the name before the content.
      const std::uint64_t name_size = parse_unsigned(name.substr(3)).value_or(0);
      const std::string padded = member.peek(0, std::min(name_size, binary_limits::entry_id_size));
      visit(padded.substr(0, padded.find('\0')), member.from(name_size));
    } else if (name != "/SYM64/") {
      visit(member_name(name, long_names), member);
    }
    offset += header.size() + *size + *size % 2;
  }
}

}  // namespace rocmcheck
