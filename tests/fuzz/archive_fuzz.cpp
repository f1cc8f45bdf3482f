#include "formats/archive/seekable_archive.hpp"
#include "formats/binary/binary_reader.hpp"

using namespace rocmcheck;

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  MemorySource source({data, size});
  auto archive = SeekableArchive::open(source, {.members = 1000, .unpacked_size = 16U << 20U});
  while (archive && archive->next().value_or(std::nullopt)) {
    MemberSource member(*archive);
    std::ignore = read_binary(member);
    if (!archive->finish_member()) {
      break;
    }
  }
  return 0;
}
