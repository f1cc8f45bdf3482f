#pragma once

#include "formats/source/tokens.hpp"

namespace rocmcheck::source {

// The functions in preprocessed code, found by their braces. Some errors arise only when a template is instantiated
// or a function is emitted, and this tells where that surely happens.
class Functions {
 public:
  explicit Functions(TokenSpan code);

  bool is_instantiated(std::size_t position) const;
  bool is_emitted(std::size_t position) const;
  bool is_inside(std::size_t position, const Word* function_name) const;

 private:
  struct Function {
    const Word* name = nullptr;
    std::size_t begin = 0;
    std::size_t end = 0;
    bool is_template = false;
    bool may_discard = false;  // It has an `if constexpr`.
    bool reached = false;
  };

  void find_functions(TokenSpan code);
  void follow_calls(TokenSpan code);
  const Function* function_at(std::size_t position) const;

  std::vector<Function> functions_;
  bool balanced_ = true;
};

}  // namespace rocmcheck::source
