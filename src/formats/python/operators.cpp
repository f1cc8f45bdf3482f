#include <algorithm>

#include "formats/python/library.hpp"
#include "formats/source/characters.hpp"
#include "util/paths.hpp"

namespace rocmcheck::python {

namespace {

Truth negated(Truth truth) {
  return truth ? Truth(!*truth) : std::nullopt;
}

Truth comparison(std::string_view symbol, const Object& left, const Object& right) {
  if (symbol == "==" || symbol == "is") {
    return are_equal(left, right);
  }
  if (symbol == "!=" || symbol == "is not") {
    return negated(are_equal(left, right));
  }
  if (symbol == "in" || symbol == "not in") {
    return symbol == "in" ? holds(right, left) : negated(holds(right, left));
  }
  // torch.__version__ is a string that orders as a version.
  const auto order = left.is(Type::string) ? std::nullopt : compare(left, right);
  if (!order) {
    return std::nullopt;
  }
  return *order == 0 ? symbol.ends_with('=') : (*order < 0) == symbol.starts_with('<');
}

Object arithmetic(std::string_view symbol, std::int64_t left, std::int64_t right) {
  constexpr std::int64_t largest = 1U << 30U;
  if (std::max(std::abs(left), std::abs(right)) > largest) {
    return {};
  }
  if (symbol == "+" || symbol == "-") {
    return make_integer(symbol == "+" ? left + right : left - right);
  }
  return symbol == "*" ? make_integer(left * right) : Object{};
}

Object add_lists(const Object& left, const Object& right, Heap& heap) {
  Object sum = heap.list();
  heap.extend(*sum.items, left, true);
  heap.extend(*sum.items, right, true);
  return sum;
}

Object subtract_sets(const Object& left, const Object& right, Heap& heap) {
  Object rest = heap.list({}, left.items->open);
  for (Object value : left.items->values) {
    heap.spend(right.items != nullptr ? right.items->values.size() / sizeof(Object) : 0);
    const auto removed = heap.is_exhausted() ? std::nullopt : holds(right, value);
    if (removed != true) {
      value.sure = value.sure && removed.has_value();
      rest.items->values.push_back(std::move(value));
    }
  }
  return rest;
}

std::optional<std::size_t> slice_bound(const Object& bound, std::size_t size, std::size_t fallback) {
  if (bound.is(Type::none)) {
    return fallback;
  }
  if (!bound.is(Type::integer)) {
    return std::nullopt;
  }
  const auto length = static_cast<std::int64_t>(size);
  return std::clamp<std::int64_t>(bound.number < 0 ? bound.number + length : bound.number, 0, length);
}

}  // namespace

Object binary_operation(std::string_view symbol, const Object& left, const Object& right, Heap& heap) {
  if (is_one_of(symbol, {"==", "!=", "is", "is not", "in", "not in", "<", "<=", ">", ">="})) {
    return make_truth(comparison(symbol, left, right));
  }
  if (left.is(Type::integer) && right.is(Type::integer)) {
    return arithmetic(symbol, left.number, right.number);
  }
  if (symbol == "%" && left.is(Type::string)) {
    return fill_format(left, "%s", right.is(Type::list) ? right.items->values : std::vector{right});
  }
  if ((symbol == "+" || symbol == "|") && (left.is(Type::list) || right.is(Type::list))) {
    return add_lists(left, right, heap);
  }
  if (symbol == "-" && left.is(Type::list)) {
    return subtract_sets(left, right, heap);
  }
  if (symbol == "/" && left.is(Type::string) && right.is(Type::string)) {
    return concatenate(make_string("", right.line), make_string(join_path(left.text, right.text)));
  }
  return symbol == "+" ? concatenate(left, right) : Object{};
}

Object item_of(const Object& container, const Object& index) {
  if (container.items != nullptr && index.is(Type::string)) {
    const auto* value = container.items->find(index.text);
    return value != nullptr ? *value : Object{};
  }
  const bool exact_list = container.is(Type::list) && container.items != nullptr && container.items->is_exact();
  if (!index.is(Type::integer) || !(exact_list || container.is(Type::string))) {
    return {};
  }
  const auto size = exact_list ? std::ssize(container.items->values) : std::ssize(container.text);
  if (index.number >= size || index.number < -size) {
    return {};
  }
  const auto position = static_cast<std::size_t>((index.number + size) % size);
  return exact_list ? container.items->values[position] : make_string(container.text.substr(position, 1));
}

Object slice_of(const Object& container, const Object& lower, const Object& upper, Heap& heap) {
  if (container.is(Type::list) && lower.is(Type::none) && upper.is(Type::none)) {
    return heap.copy(container);
  }
  const bool exact_list = container.is(Type::list) && container.items != nullptr && container.items->is_exact();
  const auto size = exact_list ? container.items->values.size() : container.text.size();
  const auto first = slice_bound(lower, size, 0);
  const auto last = slice_bound(upper, size, size);
  if (!first || !last || !(exact_list || container.is(Type::string))) {
    return {};
  }
  const auto count = std::max(*first, *last) - *first;
  if (!exact_list) {
    return make_string(container.text.substr(*first, count), container.line);
  }
  const auto start = container.items->values.begin() + static_cast<std::ptrdiff_t>(*first);
  return heap.list({start, start + static_cast<std::ptrdiff_t>(count)});
}

}  // namespace rocmcheck::python
