#pragma once

#include "formats/binary/region.hpp"
#include "host/file.hpp"

namespace rocmcheck {

// An open file for the binary parsers. Small reads that lie close together share one system call.
class FileSource final : public ByteSource {
 public:
  explicit FileSource(File file) : file_(std::move(file)) {}

  std::uint64_t size() const override { return file_.size; }
  void read_at(std::uint64_t offset, std::span<char> out) override;

 private:
  File file_;
  std::uint64_t window_start_ = 0;
  std::string window_;
};

}  // namespace rocmcheck
