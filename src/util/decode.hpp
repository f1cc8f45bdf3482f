#pragma once

#include <utility>

#include "util/reflect.hpp"
#include "util/result.hpp"
#include "util/value.hpp"

namespace rocmcheck {

// Files that people type refuse unknown keys, which are typos. Reports pass over them, as later releases add fields.
enum class UnknownKeys : std::uint8_t { refuse, pass_over };

// Fills typed structs from a document. A missing key or a null leaves the member's default.
// A struct may have `Result<void> validate() const`, which runs once it is filled.
class Decoder {
 public:
  Decoder(std::string_view file, UnknownKeys unknown_keys) : file_(file), unknown_keys_(unknown_keys) {}

  // The error names the file, the line if known, and the key.
  template <class T>
  Result<T> decode(const Value& value) {
    T item{};
    read(value, item);
    if (!error_.empty()) {
      return fail(std::exchange(error_, ""));
    }
    return item;
  }

 private:
  template <class T>
  void read(const Value& value, T& item) {
    if (value.is_null() || !error_.empty()) {
      return;
    }
    if constexpr (Optional<T>) {
      read(value, item.emplace());
    } else if constexpr (std::is_arithmetic_v<T>) {
      read_number(value, item);
    } else if constexpr (std::is_base_of_v<std::string, T> || NamedEnum<T> || Parsed<T>) {
      read_string(value, item);
    } else if constexpr (List<T> || Map<T>) {
      read_items(value, item);
    } else {
      read_record(value, item);
    }
  }

  template <class T>
  void read_number(const Value& value, T& item) {
    if constexpr (std::is_same_v<T, bool>) {
      item = expect(value, ValueKind::boolean) && value.boolean;
    } else if constexpr (std::is_floating_point_v<T>) {
      item = expect(value, ValueKind::number) ? static_cast<T>(value.number) : 0;
    } else if (expect(value, ValueKind::integer) && std::in_range<T>(value.integer)) {
      item = static_cast<T>(value.integer);
    } else {
      complain(value, "the number is out of range");
    }
  }

  template <class T>
  void read_string(const Value& value, T& item) {
    if (!expect(value, ValueKind::string)) {
      return;
    }
    if constexpr (NamedEnum<T>) {
      item = static_cast<T>(choose(value, enum_names<T>()));
    } else if constexpr (std::is_base_of_v<std::string, T>) {
      item.assign(value.string);
    } else if (auto parsed = T::parse(value.string)) {
      item = std::move(*parsed);
    } else {
      complain(value, parsed.error().message);
    }
  }

  template <class T>
  void read_items(const Value& value, T& items) {
    if (!expect(value, List<T> ? ValueKind::list : ValueKind::table)) {
      return;
    }
    items.clear();
    for (std::size_t i = 0; i < value.items.size(); ++i) {
      if constexpr (List<T>) {
        read(value.items[i], items.emplace_back());
      } else {
        read(value.items[i], items[value.keys[i]]);
      }
    }
  }

  template <class T>
  void read_record(const Value& value, T& record) {
    if (!expect(value, ValueKind::table)) {
      return;
    }
    check_keys(value, field_names<T>());
    for_each_field(record, [&](const std::string& name, auto& member) {
      keys_.push_back(name);
      this->read(value[name], member);
      keys_.pop_back();
    });
    if constexpr (requires { record.validate(); }) {
      if (const auto valid = record.validate(); !valid) {
        complain(value, valid.error().message);
      }
    }
  }

  bool expect(const Value& value, ValueKind kind);
  std::size_t choose(const Value& value, const Strings& choices);
  void check_keys(const Value& table, const Strings& known);
  void complain(const Value& value, std::string_view problem);

  std::string file_;
  UnknownKeys unknown_keys_;
  std::vector<std::string_view> keys_;
  std::string error_;
};

}  // namespace rocmcheck
