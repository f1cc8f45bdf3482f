#pragma once

#include <concepts>
#include <string>
#include <string_view>

namespace rocmcheck::device {

// One line of the helper's answer: a kind, then tab-separated key=value fields in which backslash,
// tab and newline are escaped. Each is written at once, so a crash loses none that came before.
class Record {
 public:
  explicit Record(std::string_view kind) : line_(kind) {}

  Record& add(std::string_view key, std::string_view value);

  template <std::integral Number>
  Record& add(std::string_view key, Number value) {
    return add(key, std::to_string(value));
  }

  void send() const;

 private:
  std::string line_;
};

// Keeps standard output for records, and sends what the loaded libraries print to standard error.
void reserve_standard_output();

// Announces what comes next, so that a crash or a hang can be placed.
void announce(std::string_view step);

}  // namespace rocmcheck::device
