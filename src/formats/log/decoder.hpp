#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "util/result.hpp"

struct z_stream_s;

namespace rocmcheck {

using TextSink = std::function<void(std::string_view)>;

// Turns UTF-16, with or without a BOM, into UTF-8, and drops a UTF-8 BOM. Other text passes as it is.
class TextDecoder {
 public:
  explicit TextDecoder(TextSink sink) : sink_(std::move(sink)) {}

  // Fails if the start of the input is not text.
  Result<void> feed(std::string_view bytes);
  Result<void> finish();

 private:
  enum class Encoding : std::uint8_t { undecided, bytes, utf16_little, utf16_big };

  Result<void> decide();
  void convert(std::string_view bytes);

  TextSink sink_;
  Encoding encoding_ = Encoding::undecided;
  std::string held_;
  char32_t high_surrogate_ = 0;
};

// A log's bytes as they arrive, gzipped or not, to its text. It holds no more than a block of it.
class LogDecoder {
 public:
  explicit LogDecoder(TextSink sink) : text_(std::move(sink)) {}

  Result<void> feed(std::string_view bytes);
  Result<void> finish();

 private:
  Result<void> inflate_block(std::string_view bytes);

  TextDecoder text_;
  std::string start_;
  bool started_ = false;
  std::shared_ptr<z_stream_s> gzip_;
  bool member_ended_ = false;
};

}  // namespace rocmcheck
