#include "formats/binary/stream_source.hpp"

#include <algorithm>

namespace rocmcheck {

void StreamSource::read_at(std::uint64_t offset, std::span<char> out) {
  while (!out.empty()) {
    const auto bytes = chunk(offset / cache_.chunk_size);
    const auto copied = bytes.copy(out.data(), out.size(), offset % cache_.chunk_size);
    offset += copied;
    out = out.subspan(copied);
  }
}

std::string_view StreamSource::chunk(std::uint64_t index) {
  if (index < first_.size()) {
    return first_[index];
  }
  if (const auto kept = std::ranges::find(latest_, index, &Chunk::index); kept != latest_.end()) {
    return kept->bytes;
  }
  for (std::uint64_t next = seek_towards(index * cache_.chunk_size) / cache_.chunk_size; next < index; ++next) {
    produce_chunk(next);
  }
  return produce_chunk(index);
}

std::string_view StreamSource::produce_chunk(std::uint64_t index) {
  std::string bytes;
  if (latest_.size() == cache_.latest_chunks) {
    bytes = std::move(latest_.front().bytes);
    latest_.pop_front();
  }
  bytes.resize(std::min<std::uint64_t>(cache_.chunk_size, size_ - index * cache_.chunk_size));
  produce(bytes);
  if (index == first_.size() && index < cache_.first_chunks) {
    return first_.emplace_back(std::move(bytes));
  }
  latest_.push_back({index, std::move(bytes)});
  return latest_.back().bytes;
}

}  // namespace rocmcheck
