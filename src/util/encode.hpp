#pragma once

#include "util/reflect.hpp"
#include "util/value.hpp"

namespace rocmcheck {

// Any struct with ROCMCHECK_FIELDS, or any member of one, as a document. An empty optional is null.
template <class T>
Value encode(const T& item) {
  if constexpr (std::is_same_v<T, bool>) {
    return Value::of_boolean(item);
  } else if constexpr (std::is_integral_v<T>) {
    return Value::of_integer(static_cast<std::int64_t>(item));
  } else if constexpr (std::is_floating_point_v<T>) {
    return Value::of_number(item);
  } else if constexpr (std::is_base_of_v<std::string, T>) {
    return Value::of_string(item);
  } else if constexpr (NamedEnum<T>) {
    return Value::of_string(name_of(item));
  } else if constexpr (Parsed<T>) {
    return Value::of_string(item.text());
  } else if constexpr (Optional<T>) {
    return item ? encode(*item) : Value();
  } else if constexpr (List<T>) {
    Value list = Value::of(ValueKind::list);
    for (const auto& element : item) {
      list.items.push_back(encode(element));
    }
    return list;
  } else if constexpr (Map<T>) {
    Value table = Value::of(ValueKind::table);
    for (const auto& [key, element] : item) {
      table.add(key, encode(element));
    }
    return table;
  } else {
    Value table = Value::of(ValueKind::table);
    for_each_field(item, [&](const std::string& name, const auto& member) { table.add(name, encode(member)); });
    return table;
  }
}

}  // namespace rocmcheck
