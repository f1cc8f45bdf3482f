#include "formats/python/object.hpp"

#include <algorithm>

namespace rocmcheck::python {

namespace {

std::optional<int> compare_scalars(const Object& left, const Object& right) {
  if (left.is(Type::integer) && right.is(Type::integer)) {
    return left.number < right.number ? -1 : static_cast<int>(left.number > right.number);
  }
  if (left.is(Type::string) && right.is(Type::string)) {
    return left.text.compare(right.text);
  }
  return std::nullopt;
}

}  // namespace

Object* Items::find(std::string_view key) {
  const auto found = std::find(keys.begin(), keys.end(), key);
  return found == keys.end() ? nullptr : &values[static_cast<std::size_t>(found - keys.begin())];
}

bool Items::is_exact() const {
  return !open && std::all_of(values.begin(), values.end(), [](const Object& value) { return value.sure; });
}

Object make_none() {
  Object object;
  object.type = Type::none;
  return object;
}

Object make_integer(std::int64_t number) {
  Object object;
  object.type = Type::integer;
  object.number = number;
  return object;
}

Object make_string(std::string text, int line) {
  Object object;
  object.type = Type::string;
  object.text = std::move(text);
  object.line = line;
  return object;
}

Object make_symbol(std::string name) {
  Object object = make_string(std::move(name));
  object.type = Type::symbol;
  return object;
}

Object make_truth(Truth truth) {
  return truth ? make_integer(*truth ? 1 : 0) : Object{};
}

Truth truth_of(const Object& object) {
  switch (object.type) {
    case Type::none:
      return false;
    case Type::integer:
      return object.number != 0;
    case Type::string:
      return !object.text.empty();
    case Type::list:
    case Type::dictionary: {
      const auto& values = object.items->values;
      if (std::any_of(values.begin(), values.end(), [](const Object& value) { return value.sure; })) {
        return true;
      }
      return object.items->is_exact() ? Truth(false) : std::nullopt;
    }
    case Type::record:
    case Type::function:
      return true;
    default:
      return std::nullopt;
  }
}

Truth are_equal(const Object& left, const Object& right) {
  if (!left.is_known() || !right.is_known()) {
    return std::nullopt;
  }
  if (left.type != right.type || left.is(Type::none)) {
    return left.type == right.type;
  }
  const auto order = compare(left, right);
  return order ? Truth(*order == 0) : std::nullopt;
}

std::optional<int> compare(const Object& left, const Object& right) {
  if (!left.is(Type::list) || !right.is(Type::list)) {
    return compare_scalars(left, right);
  }
  if (!left.items->is_exact() || !right.items->is_exact()) {
    return std::nullopt;
  }
  const auto& first = left.items->values;
  const auto& second = right.items->values;
  for (std::size_t i = 0; i < std::min(first.size(), second.size()); ++i) {
    if (const auto order = compare_scalars(first[i], second[i]); order != 0) {
      return order;
    }
  }
  return first.size() < second.size() ? -1 : static_cast<int>(first.size() > second.size());
}

Truth holds(const Object& container, const Object& item) {
  if (container.is(Type::string) && item.is(Type::string)) {
    return contains(container.text, item.text);
  }
  if (container.items == nullptr) {
    return std::nullopt;
  }
  const auto& items = *container.items;
  bool perhaps = items.open;
  for (std::size_t i = 0; i < items.values.size(); ++i) {
    const auto equal = are_equal(container.is(Type::list) ? items.values[i] : make_string(items.keys[i]), item);
    if (equal == true && items.values[i].sure) {
      return true;
    }
    perhaps = perhaps || equal != false;
  }
  return perhaps ? std::nullopt : Truth(false);
}

Object as_string(const Object& object) {
  if (object.is(Type::integer)) {
    return make_string(std::to_string(object.number));
  }
  if (object.is(Type::none)) {
    return make_string("None");
  }
  return object.is(Type::string) || object.is(Type::unknown) ? object : Object{};
}

Object concatenate(const Object& left, const Object& right) {
  constexpr std::size_t longest_string = 4096;
  Object joined = as_string(left);
  const Object tail = as_string(right);
  if (joined.is(Type::string)) {
    joined.text += tail.text;
    joined.type = tail.type;
    joined.line = joined.line != 0 ? joined.line : tail.line;
  }
  return joined.text.size() > longest_string ? Object{} : joined;
}

}  // namespace rocmcheck::python
