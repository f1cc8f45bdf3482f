#include <algorithm>

#include "formats/source/characters.hpp"
#include "formats/source/preprocessor.hpp"

namespace rocmcheck::source {

// Returns false for a directive that is not a conditional.
bool Preprocessor::conditional(const Chunk& chunk, bool is_guard, std::vector<Conditional>& open) {
  const auto name = chunk.tokens[0].text();
  if (is_one_of(name, {"if", "ifdef", "ifndef"})) {
    open.push_back({taken_, Taken::no});
  } else if (!is_one_of(name, {"elif", "elifdef", "elifndef", "else", "endif"}) || open.empty()) {
    return false;
  }
  auto& group = open.back();
  if (name == "endif") {
    taken_ = group.outer;
    open.pop_back();
  } else if (group.outer == Taken::no || group.earlier == Taken::yes) {
    taken_ = Taken::no;
  } else {
    auto branch = name == "else" ? Taken::yes : decide(chunk.tokens, group.outer);
    branch = is_guard && branch == Taken::perhaps ? Taken::yes : branch;
    taken_ = std::min({group.outer, branch, group.earlier == Taken::no ? Taken::yes : Taken::perhaps});
    group.earlier = std::max(group.earlier, branch);
  }
  return true;
}

Preprocessor::Taken Preprocessor::decide(TokenSpan directive, Taken taken_around) {
  Tokens condition;
  const auto add = [&](std::string_view text, TokenKind kind) {
    condition.push_back(directive[0]);
    condition.back().word = project_->words().other(text);
    condition.back().kind = kind;
  };
  if (directive[0].text().ends_with("ndef")) {
    add("!", TokenKind::symbol);
  }
  if (directive[0].text().ends_with("def")) {
    add("defined", TokenKind::name);
  }
  append(condition, directive.subspan(1));

  retired_seen_.reset();
  const auto without = decide_assuming(condition, {false, false});
  const auto taken = decide_assuming(condition, {true, false}) == without ? without : Taken::perhaps;
  if (auto retired = retired_seen_; retired && decide_assuming(condition, {false, true}) != without) {
    retired->sure = taken != Taken::perhaps && taken_around == Taken::yes;
    result_.retired_macros.push_back(*retired);
  }
  return taken;
}

Preprocessor::Taken Preprocessor::decide_assuming(TokenSpan condition, Assumption assumption) {
  Tokens expanded;
  macros_.expand(replace_queries(condition, assumption), expanded);
  const auto value = evaluate_condition(expanded, [&](const Token& name) { return outside_value(name, assumption); });
  if (!value) {
    return Taken::perhaps;
  }
  return *value != 0 ? Taken::yes : Taken::no;
}

// Replaces `defined X`, `defined(X)` and `__has_include(<x>)` with their values.
Tokens Preprocessor::replace_queries(TokenSpan condition, Assumption assumption) {
  Tokens output;
  for (std::size_t i = 0; i < condition.size(); ++i) {
    const auto& token = condition[i];
    const bool bracketed = i + 3 < condition.size() && condition[i + 1].is("(") && condition[i + 3].is(")");
    if (token.is("defined") && i + 1 < condition.size()) {
      output.push_back(number_token(token, is_defined(condition[i + (bracketed ? 2 : 1)], assumption)));
      i += bracketed ? 3 : 1;
    } else if (token.is("__has_include") && bracketed) {
      output.push_back(number_token(token, has_include(condition[i + 2])));
      i += 3;
    } else {
      output.push_back(token);
    }
  }
  return output;
}

Token Preprocessor::number_token(Token place, Number number) {
  place.word = project_->words().other(number == 0 ? "0" : "1");
  place.kind = TokenKind::number;
  place.sure = number.has_value();
  return place;
}

Number Preprocessor::is_defined(const Token& name, Assumption assumption) {
  const auto* macro = macros_.find(name.word);
  if (macro == nullptr || !macro->sure) {
    const auto value = outside_value(name, assumption);
    return value ? Number(*value != 0 ? 1 : 0) : std::nullopt;
  }
  return macro->defined ? 1 : 0;
}

Number Preprocessor::has_include(const Token& header) {
  if (header.kind != TokenKind::header) {
    return std::nullopt;
  }
  const auto in_project = project_->resolve(header, true, *extension_);
  if (in_project.file != nullptr) {
    return in_project.sure ? Number(1) : std::nullopt;
  }
  const auto exists = outside_->has_header(header_path(*header.word));
  return exists ? Number(*exists ? 1 : 0) : std::nullopt;
}

Number Preprocessor::outside_value(const Token& name, Assumption assumption) {
  if (const auto* macro = macros_.find(name.word)) {
    return macro->sure ? Number(0) : std::nullopt;
  }
  result_.differs_on_device = result_.differs_on_device || name.is("__HIP_DEVICE_COMPILE__");
  const auto macro = outside_->macro(name.text());
  switch (macro.kind) {
    case OutsideMacro::Kind::undefined:
      return 0;
    case OutsideMacro::Kind::optional:
      return assumption.optional_defined ? macro.value : 0;
    case OutsideMacro::Kind::ordinary:
      return knows_flags_ && !result_.has_unknown_header ? Number(0) : std::nullopt;
    case OutsideMacro::Kind::retired:
      retired_seen_ = name;
      return assumption.retired_defined ? 1 : 0;
    default:
      return std::nullopt;
  }
}

}  // namespace rocmcheck::source
