#include "formats/binary/nvidia_code.hpp"

#include "formats/binary/limits.hpp"
#include "formats/binary/magic.hpp"

namespace rocmcheck {
namespace {

struct FatbinHeader {
  std::uint32_t magic;
  std::uint16_t version;
  std::uint16_t size;
  std::uint64_t images_size;
};

struct ImageHeader {
  std::uint16_t kind;
  std::uint16_t version;
  std::uint32_t size;
  std::uint64_t payload_size;
  std::array<std::uint32_t, 3> unused;
  std::uint32_t arch;
  std::uint64_t name;
  std::uint64_t flags;
};

std::string image_target(const ImageHeader& image) {
  constexpr std::uint16_t ptx = 1;
  constexpr std::uint64_t one_gpu_only = 0x100000;
  constexpr std::uint64_t one_family_only = 0x200000;
  std::string target = fmt::format("{}_{}", image.kind == ptx ? "compute" : "sm", image.arch);
  if ((image.flags & one_gpu_only) != 0) {
    target += 'a';
  } else if ((image.flags & one_family_only) != 0) {
    target += 'f';
  }
  return target;
}

void read_images(const Region& images, Strings& targets) {
  for (std::uint64_t offset = 0; images.size() - offset >= sizeof(ImageHeader);) {
    const auto image = images.get<ImageHeader>(offset);
    const std::uint64_t room = images.size() - offset;
    if (image.size < sizeof(image) || image.size > room || image.payload_size > room - image.size) {
      return;
    }
    add_once(targets, image_target(image));
    check_limit(targets.size(), binary_limits::entries_per_bundle, "different targets");
    offset += image.size + image.payload_size;
  }
}

}  // namespace

void read_fatbin_targets(const Region& bytes, Strings& targets) {
  for (std::uint64_t offset = 0; identify(bytes.peek(offset, 4)) == Magic::nvidia_fatbin;) {
    const auto header = bytes.get<FatbinHeader>(offset);
    if (header.size < sizeof(header)) {
      throw_corrupt("an NVIDIA fat binary has no valid header");
    }
    read_images(bytes.part(offset + header.size, header.images_size, "an NVIDIA fat binary"), targets);
    offset = bytes.skip_zeros(offset + header.size + header.images_size);
  }
}

std::string cubin_target(const Elf64_Ehdr& header) {
  constexpr std::uint8_t first_abi_with_second_byte = 8;
  const std::uint32_t shift = header.e_ident[EI_ABIVERSION] >= first_abi_with_second_byte ? 8 : 0;
  return fmt::format("sm_{}", (header.e_flags >> shift) & 0xffU);
}

}  // namespace rocmcheck
