#include "formats/log/cleaning.hpp"

#include <algorithm>
#include <array>

#include "util/strings.hpp"

namespace rocmcheck {
namespace {

constexpr char escape = '\x1b';
constexpr std::string_view digits_and_separators = "0123456789;:";

// What terminals, editors, syslog and JSON leave in place of the escape byte.
constexpr std::array<std::string_view, 11> escape_stand_ins{"^[",   "\\x1b", "\\x1B", "\\033", "\\u001b", "\\e",
                                                            "#033", "ESC",   "←",     "␛",     "\uFFFD"};

constexpr std::array<std::pair<std::string_view, std::string_view>, 15> plain_forms{{
    {"‘", "'"},
    {"’", "'"},
    {"“", "\""},
    {"”", "\""},
    {"„", "\""},
    {"«\u00A0", "'"},
    {"\u00A0»", "'"},
    {"«", "'"},
    {"»", "'"},
    {"\u00A0", " "},
    {"：", ": "},
    {"\uFEFF", ""},
    {"\u200B", ""},
    {"▶", " "},
    {"❱", " "},
}};

bool is_plain(char c) {
  return static_cast<unsigned char>(c - ' ') < '\x7f' - ' ';
}

// The length of `[1;31m` or `[K` at the start, or 0. Without its escape byte, a code must not look like `[Kernel]`.
std::size_t bare_code_length(std::string_view text, bool follows_code) {
  const auto end = text.find_first_not_of(digits_and_separators, 1);
  if (end == std::string_view::npos) {
    return 0;
  }
  const auto after = text.substr(end + 1);
  if (text[end] == 'K') {
    return follows_code ? end + 1 : 0;
  }
  if (text[end] != 'm' || after.starts_with("s]") || after.starts_with("in]")) {
    return 0;
  }
  return end > 1 || follows_code || after.empty() || after.front() == '[' ? end + 1 : 0;
}

constexpr std::size_t vector_size = 16;

// The fixed count lets the compiler test the bytes at once.
bool is_plain_block(const char* bytes) {
  unsigned char unusual = 0;
  for (std::size_t i = 0; i < vector_size; ++i) {
    unusual |= static_cast<unsigned char>(!is_plain(bytes[i]));
  }
  return unusual == 0;
}

bool is_plain_text(std::string_view text) {
  if (text.size() < vector_size) {
    return std::ranges::all_of(text, is_plain);
  }
  for (std::size_t offset = 0; offset + vector_size < text.size(); offset += vector_size) {
    if (!is_plain_block(&text[offset])) {
      return false;
    }
  }
  return is_plain_block(&text[text.size() - vector_size]);
}

bool needs_cleaning(std::string_view line) {
  if (!is_plain_text(line)) {
    return true;
  }
  for (auto at = line.find('['); at != std::string_view::npos; at = line.find('[', at + 1)) {
    if (bare_code_length(line.substr(at), false) > 0) {
      return true;
    }
  }
  return false;
}

// A link or title, from its `]` to the bell or string terminator.
std::size_t command_length(std::string_view text) {
  const auto end = text.find_first_of("\a\x1b");
  if (end == std::string_view::npos) {
    return 1;
  }
  if (text[end] == '\a') {
    return end + 1;
  }
  return text.substr(end + 1).starts_with('\\') ? end + 2 : end;
}

std::size_t escape_length(std::string_view text) {
  const auto rest = text.substr(1);
  if (rest.starts_with('[')) {
    return std::min(text.find_first_not_of("0123456789;:?<=> ", 2), text.size() - 1) + 1;
  }
  if (rest.starts_with(']')) {
    return 1 + command_length(rest);
  }
  return std::min<std::size_t>(rest.starts_with('(') ? 3 : 1, text.size());
}

void drop_escape_stand_in(std::string& text) {
  for (const auto stand_in : escape_stand_ins) {
    if (text.ends_with(stand_in)) {
      text.resize(text.size() - stand_in.size());
      return;
    }
  }
}

// Appends the plain form of the character that `rest` starts with, and returns how many bytes that took.
std::size_t append_plain_form(std::string& text, std::string_view rest) {
  constexpr std::size_t box_character_size = 3;
  if (rest.size() >= box_character_size && (rest.starts_with("\xe2\x94") || rest.starts_with("\xe2\x95"))) {
    text += ' ';
    return box_character_size;
  }
  for (const auto& [fancy, plain] : plain_forms) {
    if (rest.front() == fancy.front() && rest.starts_with(fancy)) {
      text += plain;
      return fancy.size();
    }
  }
  if (rest.front() == '\t' || static_cast<unsigned char>(rest.front()) > '\x7f') {
    text += rest.front();
  }
  return 1;
}

}  // namespace

std::string_view clean_log_line(std::string_view line, std::string& storage) {
  if (!needs_cleaning(line)) {
    return line;
  }
  storage.clear();
  bool has_bare_codes = false;
  while (!line.empty()) {
    std::size_t taken = 0;
    if (line.front() == escape) {
      taken = escape_length(line);
    } else if (!is_plain(line.front())) {
      taken = append_plain_form(storage, line);
    } else if (taken = line.front() == '[' ? bare_code_length(line, has_bare_codes) : 0; taken > 0) {
      has_bare_codes = true;
      drop_escape_stand_in(storage);
    } else {
      const auto* end = std::find_if(line.begin() + 1, line.end(), [](char c) { return c == '[' || !is_plain(c); });
      taken = static_cast<std::size_t>(end - line.begin());
      storage += line.substr(0, taken);
    }
    line.remove_prefix(taken);
  }
  return storage;
}

}  // namespace rocmcheck
