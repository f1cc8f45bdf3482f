#include <cstdlib>

#include "formats/binary/ld_so_cache.hpp"

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  const rocmcheck::LdSoCache cache({data, size});
  if (cache.find("libc.so.6").size() > cache.find_starting_with("libc").size()) {
    std::abort();
  }
  return 0;
}
