#include "formats/binary/magic.hpp"

#include <algorithm>
#include <array>

namespace rocmcheck {
namespace {

using namespace std::string_view_literals;

struct Signature {
  std::string_view bytes;
  Magic magic;
};

constexpr std::array signatures{
    Signature{"\177ELF", Magic::elf},
    Signature{bundle_magic, Magic::bundle},
    Signature{"CCOB", Magic::compressed_bundle},
    Signature{"\x10\xff\x10\xad", Magic::offload_binary},
    Signature{"\x03\x02\x23\x07", Magic::spirv},
    Signature{"\x50\xed\x55\xba", Magic::nvidia_fatbin},
    Signature{"KPAK", Magic::kpack},
    Signature{"!<arch>\n", Magic::static_library},
    Signature{"!<thin>\n", Magic::thin_static_library},
    Signature{"BC\xc0\xde", Magic::bitcode},
    Signature{"PK\x03\x04", Magic::zip},
    Signature{"PK\x05\x06", Magic::zip},
    Signature{"\x1f\x8b", Magic::gzip},
    Signature{"BZh", Magic::bzip2},
    Signature{"\3757zXZ\0"sv, Magic::xz},
    Signature{"\x28\xb5\x2f\xfd", Magic::zstd},
    Signature{"MZ", Magic::windows_binary},
};

bool is_tar(std::string_view start) {
  constexpr std::size_t offset = 257;
  if (start.size() < offset) {
    return false;
  }
  const auto field = start.substr(offset);
  return field.starts_with("ustar\0"sv) || field.starts_with("ustar ");
}

}  // namespace

Magic identify(std::string_view start) {
  for (const auto& signature : signatures) {
    if (start.starts_with(signature.bytes)) {
      return signature.magic;
    }
  }
  return is_tar(start) ? Magic::tar : Magic::unknown;
}

bool is_text(std::string_view start) {
  const auto is_control = [](unsigned char byte) {
    return (byte < ' ' && (byte < '\t' || byte > '\r')) || byte == 0x7f;
  };
  return !start.empty() && std::ranges::none_of(start, is_control);
}

bool is_linker_script(std::string_view start) {
  constexpr std::array openings{"/*"sv, "INPUT"sv, "GROUP"sv, "OUTPUT_FORMAT"sv};
  return std::ranges::any_of(openings, [&](std::string_view opening) { return start.starts_with(opening); });
}

bool is_archive(Magic magic) {
  return magic == Magic::zip || magic == Magic::tar || magic == Magic::gzip || magic == Magic::bzip2 ||
         magic == Magic::xz || magic == Magic::zstd;
}

}  // namespace rocmcheck
