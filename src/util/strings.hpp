#pragma once

#include <fmt/core.h>
#if FMT_VERSION >= 110000
#include <fmt/format.h>  // fmt::format left core.h.
#endif

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "util/lists.hpp"

namespace rocmcheck {

using Strings = std::vector<std::string>;

inline constexpr std::string_view whitespace = " \t\r\n\f\v";

constexpr bool is_digit(char c) {
  return c >= '0' && c <= '9';
}
constexpr bool is_lower(char c) {
  return c >= 'a' && c <= 'z';
}

constexpr bool is_upper(char c) {
  return c >= 'A' && c <= 'Z';
}

constexpr bool is_letter(char c) {
  return is_lower(c) || is_upper(c);
}
constexpr bool is_word_character(char c) {
  return is_digit(c) || is_letter(c) || c == '_';
}

// Functions that return views point into their argument, which must outlive them.
std::string_view trim(std::string_view text, std::string_view characters = whitespace);
// Keeps empty pieces.
std::vector<std::string_view> split(std::string_view text, char separator);
// Splits at any of the characters, and drops empty pieces.
std::vector<std::string_view> split_any(std::string_view text, std::string_view separators = whitespace);
// Takes LF and CRLF. A final newline adds no line.
std::vector<std::string_view> split_lines(std::string_view text);
std::optional<std::pair<std::string_view, std::string_view>> split_once(std::string_view text,
                                                                        std::string_view separator);

bool contains(std::string_view text, std::string_view part);
std::string to_lower(std::string_view text);
std::string to_upper(std::string_view text);
std::string replace_all(std::string_view text, std::string_view from, std::string_view to);
std::string join(const Strings& pieces, std::string_view separator);
std::string join_non_empty(Strings pieces, std::string_view separator);
// "a", "a and b", "a, b and c", or past the limit "a, b and 3 more".
std::string join_in_prose(const Strings& pieces, std::size_t limit = 6);
// "1 error", "2 errors".
std::string counted(std::size_t count, std::string_view noun);
// The whole text must be the number.
std::optional<std::uint64_t> parse_unsigned(std::string_view text, int base = 10);
// `*` matches any run of characters and `?` any one.
bool matches_glob(std::string_view text, std::string_view pattern);
bool matches_any_glob(std::string_view text, const Strings& patterns);
std::size_t edit_distance(std::string_view from, std::string_view to);
// " (did you mean 'x'?)" for a candidate that is close to the word, else "".
std::string suggestion(std::string_view word, const Strings& candidates);

}  // namespace rocmcheck
