#include "host/mapped_file.hpp"

#include <sys/mman.h>

#include <cerrno>

namespace rocmcheck {

HostResult<MappedFile> MappedFile::map(const File& file) {
  if (file.size == 0) {
    return MappedFile(nullptr, 0);
  }
  void* start = ::mmap(nullptr, file.size, PROT_READ, MAP_PRIVATE, file.descriptor.number(), 0);
  if (start == MAP_FAILED) {
    return host_error(file.path, errno);
  }
  return MappedFile(start, file.size);
}

void MappedFile::Unmap::operator()(void* start) const {
  ::munmap(start, size);
}

}  // namespace rocmcheck
