#include "formats/python/parser.hpp"
#include "formats/source/characters.hpp"

namespace rocmcheck::python {

namespace {

// Binding strengths, loosest first.
constexpr std::size_t or_level = 1;
constexpr std::size_t and_level = 2;
constexpr std::size_t comparison_level = 3;
constexpr std::size_t bit_level = 4;
constexpr std::size_t sum_level = 5;
constexpr std::size_t product_level = 6;

std::size_t level_of(const Token& token) {
  if (token.kind == TokenKind::name) {
    if (token.text == "or" || token.text == "and") {
      return token.text == "or" ? or_level : and_level;
    }
    return is_one_of(token.text, {"in", "not", "is"}) ? comparison_level : 0;
  }
  if (token.kind != TokenKind::symbol || token.text == "," || token.text == ")") {
    return 0;
  }
  if (is_one_of(token.text, {"==", "!=", "<", "<=", ">", ">="})) {
    return comparison_level;
  }
  if (is_one_of(token.text, {"|", "&", "^", "<<", ">>"})) {
    return bit_level;
  }
  if (is_one_of(token.text, {"+", "-"})) {
    return sum_level;
  }
  return is_one_of(token.text, {"*", "/", "//", "%", "**", "@"}) ? product_level : 0;
}

}  // namespace

Node Parser::expression_list(std::size_t level) {
  const auto element = [&] { return level == 0 ? item() : operation(level); };
  Node first = element();
  if (!at(",")) {
    return first;
  }
  Node list = make_node(Syntax::list, "", peek().line, std::move(first));
  while (accept(",") && !at_expression_end()) {
    list.children.push_back(element());
  }
  return list;
}

Node Parser::targets() {
  return expression_list(bit_level);
}

Node Parser::expression() {
  const Nesting nesting(depth_);
  nesting.deepen();
  if (accept("lambda")) {
    while (!at(":") && peek().kind != TokenKind::newline && peek().kind != TokenKind::end) {
      next();
    }
    expect(":");
    expression();
    return {};
  }
  Node value = operation(or_level);
  const int line = value.line;
  if (accept(":=")) {
    return make_node(Syntax::assignment, "", line, std::move(value), expression());
  }
  if (!accept("if")) {
    return value;
  }
  Node condition = operation(or_level);
  expect("else");
  return make_node(Syntax::conditional, "", line, std::move(condition), std::move(value), expression());
}

Node Parser::operation(std::size_t level) {
  const Nesting nesting(depth_);
  const int line = peek().line;
  Node left;
  if (accept("not")) {
    nesting.deepen();
    left = make_node(Syntax::unary, "not", line, operation(comparison_level));
  } else {
    left = unary();
  }
  std::size_t previous = 0;
  for (auto found = level_of(peek()); found >= level; found = level_of(peek())) {
    nesting.deepen();
    auto symbol = binary_operator(found);
    Node right = operation(found + 1);
    const bool chained = found == comparison_level && previous == comparison_level;
    left = chained ? Node{} : make_node(Syntax::binary, symbol, line, std::move(left), std::move(right));
    previous = found;
  }
  return left;
}

std::string Parser::binary_operator(std::size_t level) {
  auto symbol = next().text;
  if (level == comparison_level && symbol == "not") {
    expect("in");
    return "not in";
  }
  return symbol == "is" && accept("not") ? "is not" : symbol;
}

Node Parser::unary() {
  const Nesting nesting(depth_);
  if (at("-") || at("+") || at("~")) {
    nesting.deepen();
    const auto& symbol = next();
    return make_node(Syntax::unary, symbol.text, symbol.line, unary());
  }
  Node node = atom();
  while (at(".") || at("(") || at("[")) {
    nesting.deepen();
    node = trailer(std::move(node));
  }
  return node;
}

Node Parser::trailer(Node object) {
  const int line = peek().line;
  if (accept(".")) {
    return make_node(Syntax::attribute, expect_name(), line, std::move(object));
  }
  if (accept("[")) {
    return make_node(Syntax::subscript, "", line, std::move(object), subscript());
  }
  expect("(");
  Node call = make_node(Syntax::call, "", line, std::move(object));
  while (!accept(")")) {
    if (peek().kind == TokenKind::name && peek(1).kind == TokenKind::symbol && peek(1).text == "=") {
      auto name = next().text;
      next();
      call.children.push_back(make_node(Syntax::keyword, name, line, expression()));
    } else {
      Node argument = item();
      call.children.push_back(at("for") ? make_node(Syntax::comprehension, "", line, clauses(std::move(argument)))
                                        : std::move(argument));
    }
    if (!at(")")) {
      expect(",");
    }
  }
  return call;
}

Node Parser::subscript() {
  const auto bound = [&] { return at(":") || at("]") ? make_node(Syntax::missing, "", 0) : expression_list(); };
  Node index = bound();
  if (accept(":")) {
    index = make_node(Syntax::slice, "", peek().line, std::move(index), bound());
  }
  if (accept(":")) {
    bound();
    index = {};
  }
  expect("]");
  return index;
}

Node Parser::item() {
  if (!at("*") && !at("**")) {
    return expression();
  }
  const auto& star = next();
  return make_node(Syntax::star, star.text, star.line, expression());
}

// The `for` and `if` clauses of a comprehension, as the statements that they stand for.
Node Parser::clauses(Node element) {
  const Nesting nesting(depth_);
  nesting.deepen();
  const int line = peek().line;
  if (accept("for")) {
    Node loop = make_node(Syntax::loop, "", line, targets());
    expect("in");
    loop.children.push_back(operation(or_level));
    loop.children.push_back(clauses(std::move(element)));
    return loop;
  }
  if (accept("if")) {
    Node branch = make_node(Syntax::branch, "", line, operation(or_level));
    branch.children.push_back(clauses(std::move(element)));
    branch.children.push_back(make_node(Syntax::block, "", line));
    return branch;
  }
  return make_node(Syntax::produce, "", line, std::move(element));
}

}  // namespace rocmcheck::python
