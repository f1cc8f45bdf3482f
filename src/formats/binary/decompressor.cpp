#include "formats/binary/decompressor.hpp"

#include <zlib.h>
#include <zstd.h>

#include <new>

#include "formats/binary/limits.hpp"
#include "formats/binary/magic.hpp"

namespace rocmcheck {
namespace {

constexpr std::size_t input_piece_size = 16'384;
constexpr StreamSource::Cache bundle_cache{.chunk_size = 8192, .first_chunks = 40, .latest_chunks = 8};

Bytef* as_zlib_bytes(std::span<char> bytes) {
  return reinterpret_cast<Bytef*>(bytes.data());  // NOLINT(*-reinterpret-cast): char to unsigned char
}

Decoders::Progress decode_zlib(z_stream& stream, std::span<char> input, std::span<char> output) {
  stream.next_in = as_zlib_bytes(input);
  stream.avail_in = static_cast<uInt>(input.size());
  stream.next_out = as_zlib_bytes(output);
  stream.avail_out = static_cast<uInt>(output.size());
  const int status = inflate(&stream, Z_NO_FLUSH);
  if (status != Z_OK && status != Z_STREAM_END && status != Z_BUF_ERROR) {
    throw_corrupt(std::string("zlib: ") + (stream.msg != nullptr ? stream.msg : zError(status)));
  }
  return {.consumed = input.size() - stream.avail_in,
          .produced = output.size() - stream.avail_out,
          .finished = status == Z_STREAM_END};
}

Decoders::Progress decode_zstd(ZSTD_DCtx* context, std::span<char> input, std::span<char> output) {
  ZSTD_inBuffer in{input.data(), input.size(), 0};
  ZSTD_outBuffer out{output.data(), output.size(), 0};
  const std::size_t status = ZSTD_decompressStream(context, &out, &in);
  if (ZSTD_isError(status) != 0) {
    throw_corrupt(std::string("zstd: ") + ZSTD_getErrorName(status));
  }
  return {.consumed = in.pos, .produced = out.pos, .finished = status == 0};
}

// RFC 8878, section 3.1.1.1.
std::uint64_t zstd_header_size(std::uint8_t descriptor) {
  constexpr std::array<std::uint64_t, 4> dictionary_id_sizes{0, 1, 2, 4};
  constexpr std::array<std::uint64_t, 4> content_size_sizes{0, 2, 4, 8};
  const bool single_segment = (descriptor & 0x20U) != 0;
  std::uint64_t content_size = content_size_sizes.at(descriptor >> 6U);
  if (single_segment && content_size == 0) {
    content_size = 1;
  }
  const std::uint64_t window = single_segment ? 0 : 1;
  return 5 + window + dictionary_id_sizes.at(descriptor & 3U) + content_size;
}

}  // namespace

struct Decoders::State {
  z_stream zlib{};
  bool zlib_ready = false;
  ZSTD_DCtx* zstd = nullptr;
};

Decoders::Decoders(std::uint64_t output_limit) : state_(std::make_unique<State>()), output_limit_(output_limit) {}

Decoders::~Decoders() {
  if (state_->zlib_ready) {
    inflateEnd(&state_->zlib);
  }
  ZSTD_freeDCtx(state_->zstd);
}

void Decoders::begin(Compression method) {
  method_ = method;
  if (method == Compression::zlib) {
    const int status = state_->zlib_ready ? inflateReset(&state_->zlib) : inflateInit(&state_->zlib);
    if (status != Z_OK) {
      throw std::bad_alloc();
    }
    state_->zlib_ready = true;
    return;
  }
  if (state_->zstd == nullptr) {
    state_->zstd = ZSTD_createDCtx();
  }
  if (state_->zstd == nullptr) {
    throw std::bad_alloc();
  }
  ZSTD_DCtx_reset(state_->zstd, ZSTD_reset_session_only);
  ZSTD_DCtx_setParameter(state_->zstd, ZSTD_d_windowLogMax, binary_limits::zstd_window_log);
}

Decoders::Progress Decoders::decode(std::span<char> input, std::span<char> output) {
  const Progress progress = method_ == Compression::zlib ? decode_zlib(state_->zlib, input, output)
                                                         : decode_zstd(state_->zstd, input, output);
  produced_ += progress.produced;
  check_limit(produced_, output_limit_, "bytes decompressed from one file");
  return progress;
}

DecompressedSource::DecompressedSource(Decoders& decoders, Compression method, Region input, std::uint64_t size)
    : StreamSource(size, bundle_cache), decoders_(&decoders), method_(method), input_(input) {
  decoders_->begin(method_);
}

std::uint64_t DecompressedSource::seek_towards(std::uint64_t offset) {
  if (offset < produced_) {
    decoders_->begin(method_);
    pending_ = {};
    consumed_ = 0;
    produced_ = 0;
    finished_ = false;
  }
  return produced_;
}

std::size_t DecompressedSource::step(std::span<char> out) {
  if (pending_.empty()) {
    buffer_ = input_.peek(consumed_, input_piece_size);
    pending_ = buffer_;
  }
  const auto progress = decoders_->decode(pending_, out);
  if (progress.consumed == 0 && progress.produced == 0 && !progress.finished) {
    throw_corrupt("compressed data stops before its end");
  }
  pending_ = pending_.subspan(progress.consumed);
  consumed_ += progress.consumed;
  produced_ += progress.produced;
  finished_ = progress.finished;
  return progress.produced;
}

void DecompressedSource::produce(std::span<char> out) {
  while (!out.empty()) {
    if (finished_) {
      throw_corrupt("compressed data holds less than its header says");
    }
    out = out.subspan(step(out));
  }
}

std::uint64_t DecompressedSource::finish() {
  std::string discarded(input_piece_size, '\0');
  while (!finished_ && produced_ <= size()) {
    step(discarded);
  }
  if (produced_ != size()) {
    throw_corrupt("compressed data is not of the size that its header says");
  }
  return consumed_;
}

std::uint64_t zstd_frame_size(const Region& input) {
  if (identify(input.peek(0, 4)) != Magic::zstd) {
    throw_corrupt("a compressed bundle holds no zstd frame");
  }
  const auto descriptor = input.get<std::uint8_t>(4);
  std::uint64_t offset = zstd_header_size(descriptor);
  for (bool last = false; !last;) {
    const auto header = load<std::uint32_t>(input.read(offset, 3) + '\0');
    const bool repeats_one_byte = ((header >> 1U) & 3U) == 1;
    last = (header & 1U) != 0;
    offset += 3 + (repeats_one_byte ? 1 : header >> 3U);
  }
  const bool has_checksum = (descriptor & 4U) != 0;
  return input.part(0, offset + (has_checksum ? 4 : 0), "a zstd frame").size();
}

}  // namespace rocmcheck
