#include "util/decode.hpp"

namespace rocmcheck {

bool Decoder::expect(const Value& value, ValueKind kind) {
  if (value.kind == kind || (kind == ValueKind::number && value.kind == ValueKind::integer)) {
    return true;
  }
  complain(value, fmt::format("expected {}, found {}", name_of(kind), name_of(value.kind)));
  return false;
}

std::size_t Decoder::choose(const Value& value, const Strings& choices) {
  const auto found = std::ranges::find(choices, value.string);
  if (found == choices.end()) {
    complain(value, fmt::format("'{}' is not one of {}", value.string, join(choices, ", ")));
    return 0;
  }
  return static_cast<std::size_t>(found - choices.begin());
}

void Decoder::check_keys(const Value& table, const Strings& known) {
  if (unknown_keys_ == UnknownKeys::pass_over) {
    return;
  }
  for (std::size_t i = 0; i < table.keys.size(); ++i) {
    if (!includes(known, table.keys[i])) {
      complain(table.items[i], fmt::format("unknown key '{}'{}", table.keys[i], suggestion(table.keys[i], known)));
    }
  }
}

void Decoder::complain(const Value& value, std::string_view problem) {
  if (!error_.empty()) {
    return;
  }
  error_ = value.line == 0 ? file_ + ": " : fmt::format("{}:{}: ", file_, value.line);
  if (!keys_.empty()) {
    error_ += join(Strings(keys_.begin(), keys_.end()), ".") + ": ";
  }
  error_ += problem;
}

}  // namespace rocmcheck
