#include "formats/source/functions.hpp"

#include <algorithm>

#include "formats/source/characters.hpp"

namespace rocmcheck::source {

namespace {

// What stands between the previous declaration and an opening brace.
struct Head {
  const Word* function = nullptr;
  bool is_template = false;
  bool is_class = false;
  bool is_kernel = false;
  bool on_demand = false;  // The compiler emits it only if it is used.
};

Head read_head(TokenSpan tokens) {
  Head head;
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    const auto text = tokens[i].text();
    if (text == "namespace") {
      return {};  // Whatever comes before it is a macro that needs no semicolon.
    }
    head.is_template = head.is_template || text == "template" || text == "auto";
    head.is_class = head.is_class || is_one_of(text, {"struct", "class", "union"});
    head.is_kernel = head.is_kernel || text == "__global__";
    head.on_demand =
        head.on_demand || is_one_of(text, {"inline", "static", "constexpr", "__device__", "__forceinline__",
                                           "C10_DEVICE", "C10_HOST_DEVICE", "C10_ALWAYS_INLINE"});
    const bool called = tokens[i].kind == TokenKind::name && i + 1 < tokens.size() && tokens[i + 1].is("(");
    const bool is_attribute =
        text.starts_with("C10_") ||
        is_one_of(text, {"__launch_bounds__", "__attribute__", "__align__", "alignas", "decltype", "sizeof"});
    if ((text == "operator" || (called && !is_attribute)) && head.function == nullptr) {
      head.function = tokens[i].word;
    }
  }
  return head;
}

// The position of the brace that closes the one at `open`, or the end.
std::size_t closing_brace(TokenSpan code, std::size_t open) {
  int depth = 0;
  for (std::size_t i = open; i < code.size(); ++i) {
    depth += code[i].is("{") ? 1 : 0;
    if (code[i].is("}") && --depth == 0) {
      return i;
    }
  }
  return code.size();
}

}  // namespace

Functions::Functions(TokenSpan code) {
  find_functions(code);
  follow_calls(code);
}

void Functions::find_functions(TokenSpan code) {
  std::vector<Head> scopes(1);
  std::size_t start = 0;
  for (std::size_t i = 0; i < code.size() && !scopes.empty(); ++i) {
    if (code[i].is("{")) {
      auto head = read_head(code.subspan(start, i - start));
      head.is_template = head.is_template || scopes.back().is_template;
      if (head.function == nullptr) {
        scopes.push_back(head);
      } else {
        const auto end = closing_brace(code, i);
        const bool always = head.is_kernel ? !scopes.back().is_class : !head.on_demand && !scopes.back().is_class;
        functions_.push_back({head.function, start, end, head.is_template, false, always && !head.is_template});
        balanced_ = balanced_ && end < code.size();
        i = end;
      }
    } else if (code[i].is("}")) {
      scopes.pop_back();
    } else if (!code[i].is(";")) {
      continue;
    }
    start = i + 1;
  }
  balanced_ = balanced_ && scopes.size() == 1;
}

// A function is reached if a reached one names it, and no overload or specialisation shares its name.
void Functions::follow_calls(TokenSpan code) {
  std::unordered_map<const Word*, Function*> by_name;
  std::vector<Function*> unread;
  for (auto& function : functions_) {
    if (const auto [entry, is_new] = by_name.emplace(function.name, &function); !is_new) {
      entry->second = nullptr;
    }
    for (auto i = function.begin; i + 1 < function.end; ++i) {
      function.may_discard = function.may_discard || (code[i].is("if") && code[i + 1].is("constexpr"));
    }
    if (function.reached) {
      unread.push_back(&function);
    }
  }
  while (!unread.empty()) {
    const auto* caller = unread.back();
    unread.pop_back();
    for (auto i = caller->begin; i < caller->end && !caller->may_discard; ++i) {
      const auto callee = code[i].sure ? by_name.find(code[i].word) : by_name.end();
      if (callee != by_name.end() && callee->second != nullptr && !callee->second->reached) {
        callee->second->reached = true;
        unread.push_back(callee->second);
      }
    }
  }
}

const Functions::Function* Functions::function_at(std::size_t position) const {
  const auto found = std::partition_point(functions_.begin(), functions_.end(),
                                          [&](const Function& function) { return function.end < position; });
  return found != functions_.end() && found->begin <= position ? &*found : nullptr;
}

bool Functions::is_instantiated(std::size_t position) const {
  const auto* function = function_at(position);
  return balanced_ && (function == nullptr || !function->is_template || is_emitted(position));
}

bool Functions::is_inside(std::size_t position, const Word* function_name) const {
  const auto* function = function_at(position);
  return function != nullptr && function->name == function_name;
}

bool Functions::is_emitted(std::size_t position) const {
  const auto* function = function_at(position);
  return balanced_ && function != nullptr && function->reached && !function->may_discard;
}

}  // namespace rocmcheck::source
