#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "util/result.hpp"

namespace rocmcheck {

// A version as Python packages, ROCm and HIP spell it: 2.8.0a0+gitfc14c65, 6.1.0-82, 5.7.31921-d1770ee1b.
// Versions order as in PEP 440, except that a local label (+rocm6.2) or build (-82) takes no part.
class Version {
 public:
  Version() = default;
  Version(std::initializer_list<std::uint64_t> numbers);

  static Result<Version> parse(std::string_view text);
  static std::optional<Version> try_parse(std::string_view text);

  // As it was written.
  const std::string& text() const { return text_; }
  // Without the local label or build: "2.8.0a0".
  std::string public_text() const;
  // What follows the '+' or '-': "rocm6.2.4".
  std::string_view label() const;

  // The number at a position, or 0 past the end.
  std::uint64_t part(std::size_t index) const { return index < numbers_.size() ? numbers_[index] : 0; }
  std::size_t part_count() const { return numbers_.size(); }
  // The first numbers alone: first(2) of 2.8.0a0 is 2.8.
  Version first(std::size_t count) const;
  Version release() const { return first(numbers_.size()); }
  bool is_prerelease() const { return stage_ != Stage::final || dev_.has_value(); }
  bool is_plain_release() const { return !is_prerelease() && !post_; }

  std::strong_ordering operator<=>(const Version& other) const;
  bool operator==(const Version& other) const { return (*this <=> other) == std::strong_ordering::equal; }

 private:
  enum class Stage : std::uint8_t { dev, alpha, beta, candidate, final };

  void spell_numbers();
  void take_stage(std::string_view& rest);

  std::string text_ = "0";
  std::size_t public_length_ = 1;
  std::uint64_t epoch_ = 0;
  std::vector<std::uint64_t> numbers_;
  Stage stage_ = Stage::final;
  std::uint64_t stage_number_ = 0;
  std::optional<std::uint64_t> post_;
  std::optional<std::uint64_t> dev_;
};

}  // namespace rocmcheck
