#include "formats/python/parser.hpp"

#include <algorithm>

namespace rocmcheck::python {

Node parse_module(std::string_view source) {
  return Parser(source).module();
}

Parser::Parser(std::string_view source, int depth) : tokens_(tokenize(source)), depth_(depth) {}

void Parser::Nesting::deepen() const {
  constexpr int max_depth = 100;
  if (++*depth_ > max_depth) {
    throw Unreadable{};
  }
}

const Token& Parser::peek(std::size_t ahead) const {
  return tokens_[std::min(position_ + ahead, tokens_.size() - 1)];
}

bool Parser::at(std::string_view text) const {
  const auto& token = peek();
  return (token.kind == TokenKind::symbol || token.kind == TokenKind::name) && token.text == text;
}

bool Parser::at_expression_end() const {
  return peek().kind == TokenKind::newline || peek().kind == TokenKind::end || at(")") || at("]") || at("}") ||
         at("=") || at(":") || at(";") || at("in");
}

const Token& Parser::next() {
  const auto& token = peek();
  ++position_;
  return token;
}

bool Parser::accept(std::string_view text) {
  const bool found = at(text);
  position_ += found ? 1 : 0;
  return found;
}

bool Parser::accept(TokenKind kind) {
  const bool found = peek().kind == kind;
  position_ += found ? 1 : 0;
  return found;
}

void Parser::expect(std::string_view text) {
  if (!accept(text)) {
    throw Unreadable{};
  }
}

std::string Parser::expect_name() {
  if (peek().kind != TokenKind::name) {
    throw Unreadable{};
  }
  return next().text;
}

}  // namespace rocmcheck::python
