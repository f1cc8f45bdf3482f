#include "formats/source/tokens.hpp"

#include "formats/source/scanner.hpp"

namespace rocmcheck::source {

Word& Words::intern(std::string_view text) {
  if (const auto found = index_.find(text); found != index_.end()) {
    return *found->second;
  }
  auto& word = words_.emplace_back(Word{std::string(text)});
  index_.emplace(word.text, &word);
  return word;
}

Word& Words::watched_name(std::string_view text) {
  auto& word = intern(text);
  word.watched = word.watched || is_watched_(text);
  return word;
}

const Word* Words::name(std::string_view text) {
  auto& word = intern(text);
  if (word.hipified == nullptr) {
    const auto* replacement = map_->find(text);
    word.watched = is_watched_(text);
    word.hipified = replacement != nullptr ? &watched_name(*replacement) : &word;
  }
  return &word;
}

const Word* Words::header(std::string_view text) {
  auto& word = intern(text);
  if (word.hipified != nullptr) {
    return &word;
  }
  // Some of hipify's keys start with the directive: `include <cuda.h`.
  constexpr std::string_view directive = "include ";
  const auto converted = map_->apply(std::string(directive).append(text));
  word.hipified = converted.starts_with(directive) ? &intern(converted.substr(directive.size())) : &word;
  return &word;
}

namespace {

Token make_token(const Lexeme& lexeme, const SourceFile& file, Words& words) {
  Token token{nullptr, nullptr, &file, lexeme.line, lexeme.kind, lexeme.spaced};
  if (lexeme.kind == TokenKind::name || lexeme.kind == TokenKind::header) {
    token.written = lexeme.kind == TokenKind::name ? words.name(lexeme.text) : words.header(lexeme.text);
    token.word = file.hipified ? token.written->hipified : token.written;
  } else {
    token.word = token.written = words.other(lexeme.text);
  }
  return token;
}

}  // namespace

std::vector<Chunk> tokenize(std::string_view text, const SourceFile& file, Words& words) {
  std::vector<Chunk> chunks;
  Scanner scanner(text);
  while (const auto lexeme = scanner.next()) {
    if (lexeme->starts_line && lexeme->text == "#") {
      const auto rest = scanner.rest();
      chunks.push_back({{}, true, rest.starts_with("include \"") || rest.starts_with("include <")});
      continue;
    }
    if (chunks.empty() || (lexeme->starts_line && chunks.back().is_directive)) {
      chunks.emplace_back();
    }
    chunks.back().tokens.push_back(make_token(*lexeme, file, words));
  }
  return chunks;
}

void for_each_name(std::string_view text, const std::function<void(std::string_view, bool)>& visit) {
  Scanner scanner(text);
  bool after_define = false;
  while (const auto lexeme = scanner.next()) {
    if (lexeme->kind == TokenKind::name) {
      visit(lexeme->text, after_define);
    }
    after_define = lexeme->text == "define";
  }
}

}  // namespace rocmcheck::source
