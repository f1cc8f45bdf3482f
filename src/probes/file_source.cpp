#include "probes/file_source.hpp"

#include <algorithm>
#include <system_error>

namespace rocmcheck {
namespace {

// Enough for a bundle's padding, its header and the header of its first code object.
constexpr std::uint64_t window_size = 4096 + 4096 + 64;

void fill(const File& file, std::uint64_t offset, std::span<char> out) {
  const auto got = file.read_at(offset, out);
  if (!got) {
    throw FormatError(std::generic_category().message(got.error().code));
  }
  if (*got != out.size()) {
    throw FormatError("it became shorter while it was read");
  }
}

}  // namespace

void FileSource::read_at(std::uint64_t offset, std::span<char> out) {
  if (out.size() > window_size) {
    fill(file_, offset, out);
    return;
  }
  if (offset < window_start_ || offset + out.size() > window_start_ + window_.size()) {
    std::string window = std::exchange(window_, {});
    window.resize(std::min(window_size, file_.size - offset));
    fill(file_, offset, window);
    window_ = std::move(window);
    window_start_ = offset;
  }
  window_.copy(out.data(), out.size(), offset - window_start_);
}

}  // namespace rocmcheck
