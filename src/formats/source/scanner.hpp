#pragma once

#include <optional>
#include <string_view>

#include "formats/source/tokens.hpp"

namespace rocmcheck::source {

struct Lexeme {
  std::string_view text;
  TokenKind kind = TokenKind::symbol;
  int line = 0;
  bool spaced = false;
  bool starts_line = false;
};

// Reads C++ preprocessing tokens one at a time. A quote that is not closed ends with its line.
class Scanner {
 public:
  explicit Scanner(std::string_view text);

  std::optional<Lexeme> next();
  std::string_view rest() const { return rest_; }

 private:
  void skip_space(Lexeme& lexeme);
  std::size_t measure(TokenKind& kind) const;
  std::string_view take(std::size_t length);

  std::string_view rest_;
  int line_ = 1;
  bool at_start_ = true;
  bool after_hash_ = false;
  bool expects_header_ = false;
};

}  // namespace rocmcheck::source
