#include "formats/source/scanner.hpp"

#include <algorithm>
#include <utility>

#include "formats/source/characters.hpp"

namespace rocmcheck::source {

namespace {

constexpr auto not_found = std::string_view::npos;

std::size_t length_through(std::string_view text, std::string_view end, std::size_t from) {
  const auto found = text.find(end, from);
  return found == not_found ? text.size() : found + end.size();
}

std::size_t line_comment_length(std::string_view text) {
  for (auto end = text.find('\n'); end != not_found; end = text.find('\n', end + 1)) {
    if (text[text.find_last_not_of(" \t\r", end - 1)] != '\\') {
      return end;
    }
  }
  return text.size();
}

std::size_t quoted_length(std::string_view text, char close) {
  std::size_t length = 1;
  while (length < text.size() && text[length] != close && text[length] != '\n') {
    length += text[length] == '\\' ? std::max<std::size_t>(2, line_splice_length(text.substr(length))) : 1;
  }
  return length < text.size() && text[length] == close ? length + 1 : length;
}

// R"tag(...)tag", from its quote.
std::size_t raw_string_length(std::string_view text) {
  constexpr std::size_t longest_tag = 18;
  const auto open = text.substr(0, longest_tag).find('(');
  if (open == not_found) {
    return quoted_length(text, '"');
  }
  return length_through(text, ")" + std::string(text.substr(1, open - 1)) + "\"", open);
}

std::size_t number_length(std::string_view text) {
  std::size_t length = 1;
  while (length < text.size() && (is_word_character(text[length]) || text[length] == '.' ||
                                  (text[length] == '\'' && word_length(text.substr(length + 1, 1)) > 0))) {
    ++length;
  }
  return length;
}

std::size_t symbol_length(std::string_view text) {
  if (text.starts_with("...")) {
    return 3;
  }
  constexpr std::string_view second_characters = ":>#&|=<";
  const bool is_pair = text.size() > 1 && second_characters.find(text[1]) != not_found &&
                       is_one_of(text.substr(0, 2), {"::", "->", "##", "&&", "||", "==", "!=", "<=", ">=", "<<", ">>"});
  return is_pair ? 2 : 1;
}

}  // namespace

Scanner::Scanner(std::string_view text) : rest_(text) {}

std::optional<Lexeme> Scanner::next() {
  Lexeme lexeme;
  lexeme.starts_line = std::exchange(at_start_, false);
  skip_space(lexeme);
  if (rest_.empty()) {
    return std::nullopt;
  }
  lexeme.line = line_;
  lexeme.text = take(measure(lexeme.kind));
  expects_header_ = (after_hash_ && lexeme.text == "include") || lexeme.text == "__has_include" ||
                    (expects_header_ && lexeme.text == "(");
  after_hash_ = lexeme.starts_line && lexeme.text == "#";
  return lexeme;
}

void Scanner::skip_space(Lexeme& lexeme) {
  while (!rest_.empty()) {
    const char first = rest_.front();
    if (first == '\n' || is_blank(first)) {
      lexeme.starts_line = lexeme.starts_line || first == '\n';
      line_ += first == '\n' ? 1 : 0;
      rest_.remove_prefix(1);
    } else if (first == '/' && rest_.starts_with("//")) {
      take(line_comment_length(rest_));
    } else if (first == '/' && rest_.starts_with("/*")) {
      take(length_through(rest_, "*/", 2));
    } else if (first == '\\' && line_splice_length(rest_) > 0) {
      take(line_splice_length(rest_));
      continue;
    } else {
      return;
    }
    lexeme.spaced = true;
  }
}

std::size_t Scanner::measure(TokenKind& kind) const {
  const char first = rest_.front();
  if (expects_header_ && (first == '<' || first == '"')) {
    kind = TokenKind::header;
    return quoted_length(rest_, first == '<' ? '>' : '"');
  }
  if (first == '"' || first == '\'') {
    kind = TokenKind::string;
    return quoted_length(rest_, first);
  }
  if (is_digit(first)) {
    kind = TokenKind::number;
    return number_length(rest_);
  }
  const auto length = word_length(rest_);
  if (length == 0) {
    return symbol_length(rest_);
  }
  const auto after = rest_.substr(length);
  if (after.starts_with('"') && is_one_of(rest_.substr(0, length), {"R", "LR", "uR", "UR", "u8R"})) {
    kind = TokenKind::string;
    return length + raw_string_length(after);
  }
  kind = TokenKind::name;
  return length;
}

std::string_view Scanner::take(std::size_t length) {
  const auto taken = rest_.substr(0, length);
  rest_.remove_prefix(taken.size());
  line_ += count_newlines(taken);
  return taken;
}

}  // namespace rocmcheck::source
