#pragma once

#include <memory>

#include "host/file.hpp"

namespace rocmcheck {

// A whole file in memory, read only. Only the pages that are touched are read. Nothing in it is executable.
class MappedFile {
 public:
  static HostResult<MappedFile> map(const File& file);

  std::string_view bytes() const { return {static_cast<const char*>(start_.get()), start_.get_deleter().size}; }

 private:
  struct Unmap {
    std::size_t size;
    void operator()(void* start) const;
  };

  MappedFile(void* start, std::size_t size) : start_(start, Unmap{size}) {}

  std::unique_ptr<void, Unmap> start_;
};

}  // namespace rocmcheck
