#include "formats/log/decoder.hpp"

#define ZLIB_CONST
#include <zlib.h>

#include <algorithm>
#include <array>

#include "util/encoding.hpp"
#include "util/strings.hpp"

namespace rocmcheck {
namespace {

constexpr std::size_t sample_size = 4096;
constexpr std::size_t block_size = std::size_t{64} << 10U;
constexpr std::string_view gzip_magic = "\x1f\x8b";

// Text in UTF-16 has a zero in every other byte, wherever it is ASCII.
bool has_zeros_from(std::string_view sample, std::size_t first) {
  std::array<std::size_t, 2> zeros{};
  for (std::size_t i = 0; i < sample.size(); ++i) {
    zeros.at((i + first) % 2) += sample[i] == '\0' ? 1U : 0U;
  }
  return zeros[0] * 3 > sample.size() && zeros[1] == 0;
}

Result<void> check_is_text(std::string_view sample) {
  constexpr std::array<std::string_view, 4> archives{"\x28\xb5\x2f\xfd", "\3757zXZ", "BZh91AY", "PK\3\4"};
  if (std::ranges::any_of(archives, [&](auto magic) { return sample.starts_with(magic); })) {
    return fail("it is compressed, and not with gzip; unpack it first");
  }
  constexpr std::size_t most_in_twenty = 20;
  const auto is_foreign = [](char c) { return c >= 0 && (c < '\a' || (c > '\r' && c < ' ' && c != '\x1b')); };
  const auto foreign = static_cast<std::size_t>(std::ranges::count_if(sample, is_foreign));
  return foreign > 2 && foreign * most_in_twenty > sample.size() ? fail("it is binary data, not a log")
                                                                 : Result<void>();
}

std::shared_ptr<z_stream> open_gzip() {
  constexpr int gzip_header_flag = 16;
  const auto stream = std::make_shared<z_stream>();
  inflateInit2(stream.get(), MAX_WBITS + gzip_header_flag);
  return {stream.get(), [stream](z_stream* open) { inflateEnd(open); }};
}

}  // namespace

Result<void> TextDecoder::decide() {
  const auto start = std::exchange(held_, "");
  std::string_view text = start;
  const auto sample = text.substr(0, sample_size);
  if (text.starts_with("\xff\xfe") || has_zeros_from(sample, 1)) {
    encoding_ = Encoding::utf16_little;
  } else if (text.starts_with("\xfe\xff") || has_zeros_from(sample, 0)) {
    encoding_ = Encoding::utf16_big;
  } else {
    encoding_ = Encoding::bytes;
  }
  const auto decoded_sample = encoding_ == Encoding::bytes ? std::string(sample) : decode_text_file(sample);
  const bool lacks_bom = encoding_ != Encoding::bytes && decoded_sample == sample;
  if (auto checked = check_is_text(lacks_bom ? "" : decoded_sample); !checked) {
    return checked;
  }
  for (const std::string_view bom : {"\xef\xbb\xbf", "\xff\xfe", "\xfe\xff"}) {
    text.remove_prefix(text.starts_with(bom) ? bom.size() : 0);
  }
  convert(text);
  return {};
}

void TextDecoder::convert(std::string_view bytes) {
  if (encoding_ == Encoding::bytes) {
    sink_(bytes);
    return;
  }
  constexpr char32_t high_first = 0xD800;
  constexpr char32_t low_first = 0xDC00;
  constexpr char32_t surrogates = 0x400;
  constexpr char32_t first_astral = 0x10000;
  held_ += bytes;
  const std::size_t high_byte = encoding_ == Encoding::utf16_little ? 1 : 0;
  std::string text;
  for (std::size_t i = 0; i + 1 < held_.size(); i += 2) {
    const auto unit = static_cast<char32_t>(static_cast<unsigned char>(held_[i + high_byte]) << 8U |
                                            static_cast<unsigned char>(held_[i + 1 - high_byte]));
    const auto high = std::exchange(high_surrogate_, 0);
    if (unit - high_first < surrogates) {
      high_surrogate_ = unit;
    } else if (unit - low_first >= surrogates) {
      append_utf8(text, unit);
    } else if (high != 0) {
      append_utf8(text, first_astral + (high - high_first) * surrogates + (unit - low_first));
    }
  }
  held_.erase(0, held_.size() - held_.size() % 2);
  sink_(text);
}

Result<void> TextDecoder::feed(std::string_view bytes) {
  if (encoding_ != Encoding::undecided) {
    convert(bytes);
    return {};
  }
  held_ += bytes;
  return held_.size() < sample_size ? Result<void>() : decide();
}

Result<void> TextDecoder::finish() {
  return encoding_ == Encoding::undecided ? decide() : Result<void>();
}

Result<void> LogDecoder::inflate_block(std::string_view bytes) {
  std::string block(block_size, '\0');
  // NOLINTBEGIN(cppcoreguidelines-pro-type-reinterpret-cast): zlib takes unsigned bytes.
  gzip_->next_in = reinterpret_cast<const Bytef*>(bytes.data());
  auto* const output = reinterpret_cast<Bytef*>(block.data());
  // NOLINTEND(cppcoreguidelines-pro-type-reinterpret-cast)
  gzip_->avail_in = static_cast<uInt>(bytes.size());
  while (gzip_->avail_in > 0 || (!member_ended_ && gzip_->avail_out == 0)) {
    if (member_ended_) {
      inflateReset(gzip_.get());
    }
    gzip_->next_out = output;
    gzip_->avail_out = static_cast<uInt>(block.size());
    const int status = inflate(gzip_.get(), Z_NO_FLUSH);
    if (status != Z_OK && status != Z_STREAM_END && status != Z_BUF_ERROR) {
      return fail("its gzip data is damaged");
    }
    member_ended_ = status == Z_STREAM_END;
    if (auto fed = text_.feed(std::string_view(block).substr(0, block.size() - gzip_->avail_out)); !fed) {
      return fed;
    }
  }
  return {};
}

Result<void> LogDecoder::feed(std::string_view bytes) {
  if (!started_) {
    start_ += bytes;
    if (start_.size() < gzip_magic.size()) {
      return {};
    }
    started_ = true;
    gzip_ = start_.starts_with(gzip_magic) ? open_gzip() : nullptr;
    return feed(std::exchange(start_, ""));
  }
  Result<void> fed;
  for (std::size_t offset = 0; fed && offset < bytes.size(); offset += block_size) {
    const auto block = bytes.substr(offset, block_size);
    fed = gzip_ ? inflate_block(block) : text_.feed(block);
  }
  return fed;
}

Result<void> LogDecoder::finish() {
  if (gzip_ && !member_ended_) {
    return fail("its gzip data is cut short; zcat can still print the part that is there");
  }
  return text_.feed(start_).and_then([&] { return text_.finish(); });
}

}  // namespace rocmcheck
