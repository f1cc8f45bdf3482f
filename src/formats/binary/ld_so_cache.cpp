#include "formats/binary/ld_so_cache.hpp"

#include <algorithm>

#include "formats/binary/region.hpp"

namespace rocmcheck {
namespace {

constexpr std::string_view magic = "glibc-ld.so.cache1.1";
constexpr std::uint64_t header_size = 48;

struct Entry {
  std::int32_t flags;
  std::uint32_t name;
  std::uint32_t path;
  std::uint32_t unused;
  std::uint64_t cpu_features;
};

// Before glibc 2.32, a table for libc5 comes first.
std::string_view skip_old_table(std::string_view image) {
  constexpr std::uint64_t old_header_size = 16;
  constexpr std::uint64_t old_entry_size = 12;
  if (!image.starts_with("ld.so-1.7.0") || image.size() < old_header_size) {
    return image;
  }
  const std::uint64_t end = old_header_size + load<std::uint32_t>(image, 12) * old_entry_size;
  return image.substr(std::min<std::uint64_t>((end + 7) / 8 * 8, image.size()));
}

}  // namespace

LdSoCache::LdSoCache(std::string_view image) : table_(skip_old_table(image)) {
  if (table_.starts_with(magic) && table_.size() >= header_size) {
    const std::uint64_t room = (table_.size() - header_size) / sizeof(Entry);
    count_ = std::min<std::uint64_t>(load<std::uint32_t>(table_, magic.size()), room);
  }
}

std::vector<std::string_view> LdSoCache::find(std::string_view name) const {
  return find_starting_with(std::string(name) + '\0');
}

std::vector<std::string_view> LdSoCache::find_starting_with(std::string_view start) const {
  std::vector<std::string_view> paths;
  std::vector<std::string_view> tuned_paths;
  for (std::uint64_t index = 0; index < count_; ++index) {
    const auto entry = load<Entry>(table_, header_size + index * sizeof(Entry));
    if (std::max(entry.name, entry.path) >= table_.size() || !table_.substr(entry.name).starts_with(start)) {
      continue;
    }
    const auto rest = table_.substr(entry.path);
    (entry.cpu_features == 0 ? paths : tuned_paths).push_back(rest.substr(0, rest.find('\0')));
  }
  paths.insert(paths.end(), tuned_paths.begin(), tuned_paths.end());
  return paths;
}

}  // namespace rocmcheck
