// Random access to data that can only be produced front to back, in bounded memory.
#pragma once

#include <deque>
#include <vector>

#include "formats/binary/region.hpp"

namespace rocmcheck {

// Keeps the first and the latest chunks of the stream. What lies between them is produced again.
class StreamSource : public ByteSource {
 public:
  struct Cache {
    std::size_t chunk_size;
    std::size_t first_chunks;
    std::size_t latest_chunks;
  };

  std::uint64_t size() const final { return size_; }
  void read_at(std::uint64_t offset, std::span<char> out) final;

 protected:
  StreamSource(std::uint64_t size, Cache cache) : size_(size), cache_(cache) {}

  // Moves to the start, or to a place up to `offset` where produce() once stopped, and returns that position.
  virtual std::uint64_t seek_towards(std::uint64_t offset) = 0;
  // Fills `out` with the next bytes, or throws.
  virtual void produce(std::span<char> out) = 0;

 private:
  struct Chunk {
    std::uint64_t index = 0;
    std::string bytes;
  };

  std::string_view chunk(std::uint64_t index);
  std::string_view produce_chunk(std::uint64_t index);

  std::uint64_t size_;
  Cache cache_;
  std::vector<std::string> first_;
  std::deque<Chunk> latest_;
};

}  // namespace rocmcheck
