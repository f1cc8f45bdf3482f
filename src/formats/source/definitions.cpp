#include "formats/source/definitions.hpp"

#include <algorithm>

#include "util/strings.hpp"

namespace rocmcheck::source {
namespace {

struct Definition {
  Span lines;
  Bracketed parameters;
  std::string body;  // Without its braces and white space.
};

// `open` is the bracket of its parameters. One that shares a line with other code cannot be left out by a directive.
std::optional<Definition> definition_at(std::string_view code, std::size_t open) {
  auto parameters = read_brackets(code, open);
  const auto next = parameters ? code.find_first_of("{;", parameters->close) : std::string_view::npos;
  if (!parameters || next == std::string_view::npos) {
    return std::nullopt;
  }
  const auto body = code[next] == '{' ? read_brackets(code, next) : Bracketed{.close = next};
  auto begin = code.substr(0, open).find_last_of(";{}#") + 1;
  begin = begin > 0 && code[begin - 1] == '#' ? whole_lines(code, {begin, begin}).end : begin;
  begin = code.find_first_not_of(whitespace, begin);
  if (!body || begin > open) {
    return std::nullopt;
  }
  Definition definition{whole_lines(code, {begin, body->close + 1}), std::move(*parameters)};
  if (!trim(Span{definition.lines.begin, begin}.in(code)).empty() ||
      !trim(Span{body->close + 1, definition.lines.end}.in(code), " \t\n;").empty()) {
    return std::nullopt;
  }
  definition.body = Span{std::min(next + 1, body->close), body->close}.in(code);
  std::erase_if(definition.body, [](char c) { return contains(whitespace, {&c, 1}); });
  return definition;
}

struct Operand {
  std::string element;   // Such as "float".
  std::size_t size = 0;  // It is 0 for a scalar.
  std::string name;

  std::string component(char letter) const { return size > 0 ? fmt::format("{}.{}", name, letter) : name; }
};

std::optional<Operand> operand_of(std::string_view parameter) {
  const auto matches =
      find_matches(parameter, R"(\A(?:const\s+)?(float|double|u?int)([234]?)\b(?:\s*const\b)?\s*&?\s*(\w+)\z)");
  if (matches.empty()) {
    return std::nullopt;
  }
  const auto part = [&](std::size_t group) { return std::string(matches[0][group].in(parameter)); };
  return Operand{part(1), parse_unsigned(part(2)).value_or(0), part(3)};
}

bool is_componentwise(const std::string& body, const std::string& symbol, const Operand& left, const Operand& right) {
  const auto size = std::max(left.size, right.size);
  if (size == 0 || left.element != right.element || (left.size != right.size && left.size * right.size > 0)) {
    return false;
  }
  const auto each = [&](const Operand& first, const Operand& second, std::string_view separator) {
    return join(collect(std::string_view("xyzw").substr(0, size),
                        [&](char letter) { return first.component(letter) + symbol + second.component(letter); }),
                separator);
  };
  if (symbol.ends_with('=')) {
    return body == each(left, right, ";") + ";" ||
           body == fmt::format("{};return{};", each(left, right, ";"), left.name);
  }
  const auto returns = [&](const std::string& items) {
    const auto type = fmt::format("{}{}", left.element, size);
    return includes(Strings{"make_" + type + "(" + items + ");", type + "{" + items + "};", "{" + items + "};"},
                    body.substr(body.starts_with("return") ? std::string_view("return").size() : 0));
  };
  return returns(each(left, right, ",")) || (contains("+*", symbol) && returns(each(right, left, ",")));
}

}  // namespace

std::optional<Span> definition_on_line(std::string_view code, std::string_view name, std::size_t line) {
  const auto span = line_of(code, line);
  const auto matches = find_matches(span.in(code), fmt::format(R"(\b{}\s*\()", name));
  const auto definition = matches.empty() ? std::nullopt : definition_at(code, span.begin + matches[0][0].end - 1);
  return definition ? std::optional(definition->lines) : std::nullopt;
}

std::vector<Span> componentwise_operators(std::string_view code) {
  std::vector<Span> spans;
  for (const auto& match : find_matches(code, R"(\boperator\s*([-+*/]=?)\s*\()")) {
    const auto definition = definition_at(code, match[0].end - 1);
    const auto items = definition ? definition->parameters.items : std::vector<Span>();
    const auto right = items.empty() || items.size() > 2 ? std::nullopt : operand_of(items.back().in(code));
    if (!definition || !right) {
      continue;
    }
    // A unary minus is a subtraction with nothing on its left.
    const auto left = items.size() == 2 ? operand_of(items.front().in(code)) : Operand{.element = right->element};
    if (!left || !is_componentwise(definition->body, std::string(match[1].in(code)), *left, *right)) {
      continue;
    }
    if (!spans.empty() && trim(Span{spans.back().end, definition->lines.begin}.in(code)).empty()) {
      spans.back().end = definition->lines.end;
    } else {
      spans.push_back(definition->lines);
    }
  }
  return spans;
}

Replacements fill_short_vectors(std::string_view code) {
  Replacements edits;
  for (const auto& match : find_matches(
           code,
           R"(\b(?:float|double|u?(?:char|short|int|long|longlong))([234])(?:\s+\w+\s*=?)?\s*\{([^;]*?)\}\s*[;,)])")) {
    const auto items = read_brackets(code, match[2].begin - 1).value_or(Bracketed()).items;
    const auto size = parse_unsigned(match[1].in(code)).value_or(0);
    // A lone name may be a whole vector, and a lone zero means the same on both.
    const bool is_short =
        items.size() == 1 ? has_match(items[0].in(code), R"(\A[-+]?[0.]*[1-9][\w.+-]*\z)") : !items.empty();
    for (auto count = items.size(); is_short && count < size; ++count) {
      edits.push_back({items.back().end, items.back().end, ", 0"});
    }
  }
  return edits;
}

}  // namespace rocmcheck::source
