// glibc's ld.so.cache, in the format that ldconfig has written since glibc 2.2.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace rocmcheck {

class LdSoCache {
 public:
  // `image` must outlive this. A file that is no cache is an empty one, as it is to the loader.
  explicit LdSoCache(std::string_view image = {});

  // The paths listed for a library, of every architecture. Those for particular CPUs come last.
  std::vector<std::string_view> find(std::string_view name) const;
  // The same for every name that starts so, such as "libamdhip64.so".
  std::vector<std::string_view> find_starting_with(std::string_view start) const;

 private:
  std::string_view table_;
  std::uint64_t count_ = 0;
};

}  // namespace rocmcheck
