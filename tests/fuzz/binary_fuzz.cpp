#include <cstdlib>

#include "formats/binary/binary_reader.hpp"

using namespace rocmcheck;

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  MemorySource source({data, size});
  auto quick = read_binary(source, ReadDepth::headers);
  const auto thorough = read_binary(source, ReadDepth::everything);
  if (quick && thorough && quick->binary.targets != thorough->binary.targets) {
    std::abort();
  }
  if (quick) {
    std::ignore = link_kpack_archives(quick->binary, {});
  }
  return 0;
}
