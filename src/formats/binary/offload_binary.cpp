#include "formats/binary/offload_binary.hpp"

#include "formats/binary/limits.hpp"
#include "formats/binary/magic.hpp"

namespace rocmcheck {
namespace {

struct RecordHeader {
  std::uint32_t magic;
  std::uint32_t version;
  std::uint64_t size;
  std::uint64_t entries_offset;
  std::uint64_t entry_count;  // In version 1, the size of the only entry.
};

struct RecordEntry {
  std::uint16_t image_kind;
  std::uint16_t offload_kind;
  std::uint32_t flags;
  std::uint64_t strings_offset;
  std::uint64_t string_count;
  std::uint64_t image_offset;
  std::uint64_t image_size;
};

// Spells the entry's triple and arch as a bundle's entry would.
std::string entry_id(const Region& record, const RecordEntry& entry, std::uint32_t version) {
  constexpr std::uint64_t string_limit = 64;
  check_limit(entry.string_count, string_limit, "properties of an offload image");
  const std::uint64_t item_size = version == 1 ? 16 : 24;
  const Region items = record.part(entry.strings_offset, entry.string_count * item_size, "a string table");

  std::string triple;
  std::string arch;
  for (std::uint64_t offset = 0; offset < items.size(); offset += item_size) {
    const std::string key = record.read_string(items.get<std::uint64_t>(offset));
    if (key == "triple" || key == "arch") {
      const std::uint64_t value = items.get<std::uint64_t>(offset + 8);
      const std::uint64_t size = version == 1 ? binary_limits::entry_id_size : items.get<std::uint64_t>(offset + 16);
      const std::string text = record.peek(value, std::min(size, binary_limits::entry_id_size));
      (key == "triple" ? triple : arch) = text.substr(0, text.find('\0'));
    }
  }
  const bool is_for_gpu = triple.starts_with("amd") || triple.starts_with("spirv") || triple.starts_with("nvptx");
  return fmt::format("{}-{}-{}", is_for_gpu ? "hip" : "host", triple, arch);
}

std::vector<BundleEntry> read_entries(const Region& record, const RecordHeader& header) {
  const std::uint64_t count = header.version == 1 ? 1 : header.entry_count;
  check_limit(count, binary_limits::entries_per_bundle, "entries in an offload record");
  const Region table = record.part(header.entries_offset, count * sizeof(RecordEntry), "an entry table");
  std::vector<BundleEntry> entries;
  for (std::uint64_t offset = 0; offset < table.size(); offset += sizeof(RecordEntry)) {
    const auto entry = table.get<RecordEntry>(offset);
    entries.push_back({entry_id(record, entry, header.version),
                       record.part(entry.image_offset, entry.image_size, "an offload image")});
  }
  return entries;
}

RecordHeader read_record_header(const Region& bytes) {
  const auto header = bytes.get<RecordHeader>(0);
  if (identify(bytes.peek(0, 4)) != Magic::offload_binary || header.size < sizeof(header)) {
    throw_corrupt(fmt::format("no offload record starts at offset {:#x}, where one should", bytes.start()));
  }
  if (header.version != 1 && header.version != 2) {
    throw FormatError(
        fmt::format("corrupt, or newer than this rocmcheck: an offload record of version {}", header.version));
  }
  return header;
}

}  // namespace

void read_offload_binaries(const Region& bytes, BundleReader& bundles) {
  BundleGroup bundle;
  bundle.format = BundleFormat::offload_binary;
  std::vector<BundleEntry> pending;
  std::uint64_t entry_count = 0;
  for (std::uint64_t offset = 0; offset < bytes.size();) {
    const RecordHeader header = read_record_header(bytes.from(offset));
    for (auto& entry : read_entries(bytes.part(offset, header.size, "an offload record"), header)) {
      check_limit(++entry_count, binary_limits::bundles_per_file, "offload images");
      // Nothing marks where one source file's records end, except that a target comes again.
      if (std::ranges::find(pending, entry.id, &BundleEntry::id) != pending.end()) {
        bundles.add(bundle, std::exchange(pending, {}));
      }
      pending.push_back(std::move(entry));
      check_limit(pending.size(), binary_limits::entries_per_bundle, "different targets");
    }
    offset = bytes.skip_zeros(offset + header.size);
  }
  bundles.add(bundle, pending);
}

}  // namespace rocmcheck
