#include "formats/report_text.hpp"

#include <cstring>

namespace rocmcheck {
namespace {

constexpr std::string_view first_key = "\"schema\"";

// Quotes are so common in JSON that string_view::find, which hops between them, is several times slower.
std::size_t find_first_key(std::string_view text, std::size_t from) {
  const auto* found = ::memmem(text.data() + from, text.size() - from, first_key.data(), first_key.size());
  return found == nullptr ? std::string_view::npos
                          : static_cast<std::size_t>(static_cast<const char*>(found) - text.data());
}

// Braces in prose are not followed by a quoted key.
std::size_t find_opening(std::string_view text) {
  for (auto brace = text.find('{'); brace != std::string_view::npos; brace = text.find('{', brace + 1)) {
    const auto next = text.find_first_not_of(whitespace, brace + 1);
    if (next == std::string_view::npos || text[next] == '"') {
      return brace;
    }
  }
  return std::string_view::npos;
}

// Where a report opens after the first character.
std::size_t find_next_report(std::string_view text) {
  for (auto key = find_first_key(text, 1); key != std::string_view::npos; key = find_first_key(text, key + 1)) {
    const auto before = text.find_last_not_of(whitespace, key - 1);
    if (before != std::string_view::npos && before > 0 && text[before] == '{') {
      return before;
    }
  }
  return std::string_view::npos;
}

std::size_t end_of_object(std::string_view text) {
  std::size_t depth = 0;
  for (std::size_t at = 0; at < text.size();) {
    const char c = text[at];
    at = c == '"' ? end_of_json_string(text, at) : at + 1;
    depth += c == '{' ? 1 : 0;
    if (c == '}' && --depth == 0) {
      return at;
    }
  }
  return std::string_view::npos;
}

}  // namespace

std::size_t end_of_json_string(std::string_view text, std::size_t quote) {
  for (auto at = quote + 1; at < text.size(); ++at) {
    if (text[at] == '"') {
      return at + 1;
    }
    at += text[at] == '\\' ? 1 : 0;
  }
  return std::string_view::npos;
}

ReportSpan find_object(std::string_view text) {
  const auto opening = find_opening(text);
  if (opening == std::string_view::npos) {
    return {};
  }
  text.remove_prefix(opening);
  const auto next = find_next_report(text);
  text = text.substr(0, next);
  const auto end = end_of_object(text);
  return {.text = text.substr(0, end),
          .is_whole = end != std::string_view::npos,
          .may_continue = end == std::string_view::npos && next == std::string_view::npos};
}

bool looks_like_report(std::string_view object) {
  return find_first_key(object, 0) != std::string_view::npos;
}

}  // namespace rocmcheck
