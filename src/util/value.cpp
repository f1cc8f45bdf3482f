#include "util/value.hpp"

namespace rocmcheck {

Value Value::of(ValueKind kind) {
  Value made;
  made.kind = kind;
  return made;
}

Value Value::of_boolean(bool value) {
  Value made = of(ValueKind::boolean);
  made.boolean = value;
  return made;
}

Value Value::of_integer(std::int64_t value) {
  Value made = of_number(static_cast<double>(value));
  made.kind = ValueKind::integer;
  made.integer = value;
  return made;
}

Value Value::of_number(double value) {
  Value made = of(ValueKind::number);
  made.number = value;
  return made;
}

Value Value::of_string(std::string value) {
  Value made = of(ValueKind::string);
  made.string = std::move(value);
  return made;
}

const Value& Value::operator[](std::string_view key) const {
  static const Value missing;
  const auto found = std::find(keys.begin(), keys.end(), key);
  return found == keys.end() ? missing : items[static_cast<std::size_t>(found - keys.begin())];
}

void Value::add(std::string key, Value value) {
  keys.push_back(std::move(key));
  items.push_back(std::move(value));
}

Strings Value::strings() const {
  Strings found;
  for (const auto& item : items) {
    if (item.kind == ValueKind::string) {
      found.push_back(item.string);
    }
  }
  return found;
}

}  // namespace rocmcheck
