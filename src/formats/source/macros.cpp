#include "formats/source/macros.hpp"

#include <algorithm>

#include "util/strings.hpp"

namespace rocmcheck::source {

namespace {

const Tokens* argument_for(const Token& token, const Macro& macro, const std::vector<Tokens>& arguments) {
  if (!macro.parameters || token.kind != TokenKind::name) {
    return nullptr;
  }
  const auto found = std::find(macro.parameters->begin(), macro.parameters->end(), token.word);
  return found == macro.parameters->end() ? nullptr
                                          : &arguments[static_cast<std::size_t>(found - macro.parameters->begin())];
}

}  // namespace

void Macros::define(TokenSpan definition, bool sure) {
  if (definition.empty()) {
    return;
  }
  Macro macro;
  macro.sure = sure;
  std::size_t next = 1;
  if (definition.size() > 1 && definition[1].is("(") && !definition[1].spaced) {
    auto& parameters = macro.parameters.emplace();
    for (next = 2; next < definition.size() && !definition[next - 1].is(")"); ++next) {
      const auto& token = definition[next];
      macro.variadic = macro.variadic || token.is("...");
      if (token.kind == TokenKind::name) {
        parameters.push_back(token.word);
      } else if (token.is("...") && definition[next - 1].kind != TokenKind::name) {
        parameters.push_back(words_->name("__VA_ARGS__"));
      }
    }
  }
  append(macro.body, definition.subspan(next));
  macros_[definition[0].word] = std::move(macro);
}

void Macros::undefine(const Word* name, bool sure) {
  const auto [entry, is_new] = macros_.try_emplace(name);
  entry->second.defined = !is_new && entry->second.defined && !sure;
  entry->second.sure = sure;
}

const Macro* Macros::find(const Word* name) const {
  const auto found = macros_.find(name);
  return found == macros_.end() ? nullptr : &found->second;
}

const Token* Macros::peek(Frames& frames) {
  while (!frames.empty() && frames.back().rest.empty()) {
    if (frames.back().macro != nullptr) {
      frames.back().macro->expanding = false;
    }
    frames.pop_back();
  }
  return frames.empty() ? nullptr : frames.back().rest.data();
}

std::optional<Token> Macros::take(Frames& frames) {
  const auto* token = peek(frames);
  if (token == nullptr) {
    return std::nullopt;
  }
  frames.back().rest = frames.back().rest.subspan(1);
  return *token;
}

Macro* Macros::expandable(Token& token, Frames& frames) {
  constexpr int deepest = 64;
  const auto found = token.kind == TokenKind::name && !token.inert ? macros_.find(token.word) : macros_.end();
  if (found == macros_.end() || !found->second.defined) {
    return nullptr;
  }
  auto& macro = found->second;
  if (macro.expanding) {
    token.inert = true;
    return nullptr;
  }
  if (depth_ > deepest) {
    budget_->spend(budget_->left());
  }
  if (budget_->is_spent()) {
    return nullptr;
  }
  const auto* next = macro.parameters ? peek(frames) : nullptr;
  return !macro.parameters || (next != nullptr && next->is("(")) ? &macro : nullptr;
}

void Macros::expand(TokenSpan input, Tokens& output) {
  ++depth_;
  budget_->spend(input.size());
  Frames frames;
  frames.push_back({{}, input});
  while (auto token = take(frames)) {
    auto* macro = expandable(*token, frames);
    if (macro == nullptr) {
      output.push_back(*token);
      continue;
    }
    auto replacement = substitute(*macro, take_arguments(*macro, frames));
    budget_->spend(replacement.size() + 1);
    for (auto& part : replacement) {
      part.sure = part.sure && token->sure && macro->sure;
    }
    auto& frame = frames.emplace_back(Frame{std::move(replacement), {}, macro});
    frame.rest = frame.owned;
    macro->expanding = true;
  }
  --depth_;
}

std::vector<Tokens> Macros::take_arguments(const Macro& macro, Frames& frames) {
  if (!macro.parameters) {
    return {};
  }
  const auto count = macro.parameters->size();
  std::vector<Tokens> arguments(1);
  take(frames);
  int depth = 0;
  for (auto token = take(frames); token && (depth > 0 || !token->is(")")); token = take(frames)) {
    depth += token->is("(") ? 1 : 0;
    depth -= token->is(")") ? 1 : 0;
    budget_->spend(1);
    if (depth == 0 && token->is(",") && !(macro.variadic && arguments.size() == count)) {
      arguments.emplace_back();
    } else {
      arguments.back().push_back(*token);
    }
  }
  arguments.resize(count);
  return arguments;
}

Tokens Macros::substitute(const Macro& macro, const std::vector<Tokens>& arguments) {
  Tokens output;
  const auto& body = macro.body;
  bool left_is_empty = false;
  for (std::size_t i = 0; i < body.size() && output.size() < budget_->left(); ++i) {
    const auto* argument = argument_for(body[i], macro, arguments);
    const auto piece = argument != nullptr ? TokenSpan(*argument) : TokenSpan(&body[i], 1);
    if (body[i].is("##")) {
      continue;
    }
    if (argument != nullptr && i > 0 && body[i - 1].is("#") && !output.empty()) {
      output.back().kind = TokenKind::string;  // What a stringified argument says is of no interest.
    } else if (i > 0 && body[i - 1].is("##") && !left_is_empty) {
      paste(output, piece);
    } else if (argument != nullptr && (i + 1 == body.size() || !body[i + 1].is("##"))) {
      expand(piece, output);
    } else {
      append(output, piece);
    }
    left_is_empty = piece.empty();
  }
  return output;
}

// hipify has already run, so a name that is pasted together stays as it is.
void Macros::paste(Tokens& output, TokenSpan right) {
  constexpr std::size_t longest_name = 1024;
  const auto is_word = [](const Token& token) {
    return token.kind == TokenKind::name || token.kind == TokenKind::number;
  };
  if (!output.empty() && !right.empty() && is_word(output.back()) && is_word(right.front())) {
    auto& left = output.back();
    left.word = left.written = words_->name((left.word->text + right.front().word->text).substr(0, longest_name));
    left.inert = false;
    right = right.subspan(1);
  }
  append(output, right);
}

}  // namespace rocmcheck::source
