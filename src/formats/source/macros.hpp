#pragma once

#include <optional>
#include <unordered_map>

#include "formats/source/tokens.hpp"

namespace rocmcheck::source {

struct Macro {
  std::optional<std::vector<const Word*>> parameters;  // Nothing for an object-like macro.
  bool variadic = false;                               // The last parameter takes the remaining arguments.
  Tokens body;
  bool defined = true;  // False after #undef.
  bool sure = true;     // False if an undecided #if guards the #define or #undef.
  bool expanding = false;
};

// Counts tokens, so that neither a huge tree nor a runaway macro can take long.
class Budget {
 public:
  explicit Budget(std::size_t tokens) : left_(tokens) {}

  void spend(std::size_t tokens) { left_ -= std::min(tokens, left_); }
  bool is_spent() const { return left_ == 0; }
  std::size_t left() const { return left_; }

 private:
  std::size_t left_;
};

// The macros of the project and of its command line. Those of other headers are not expanded.
class Macros {
 public:
  Macros(Words& words, Budget& budget) : words_(&words), budget_(&budget) {}

  // `definition` is what follows `#define`.
  void define(TokenSpan definition, bool sure);
  void undefine(const Word* name, bool sure);
  // Null if the name was never defined or undefined.
  const Macro* find(const Word* name) const;

  void expand(TokenSpan input, Tokens& output);

 private:
  // Input that is still to be read: a piece of the file, or a macro's replacement.
  struct Frame {
    Tokens owned;
    TokenSpan rest;
    Macro* macro = nullptr;
  };
  using Frames = std::deque<Frame>;

  static const Token* peek(Frames& frames);
  static std::optional<Token> take(Frames& frames);
  Macro* expandable(Token& token, Frames& frames);
  std::vector<Tokens> take_arguments(const Macro& macro, Frames& frames);
  Tokens substitute(const Macro& macro, const std::vector<Tokens>& arguments);
  void paste(Tokens& output, TokenSpan right);

  Words* words_;
  Budget* budget_;
  std::unordered_map<const Word*, Macro> macros_;
  int depth_ = 0;
};

}  // namespace rocmcheck::source
