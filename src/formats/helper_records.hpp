#pragma once

#include <map>
#include <optional>

#include "util/strings.hpp"

namespace rocmcheck {

// One line of what rocmcheck-device answers; see device/record.hpp.
struct HelperRecord {
  std::string kind;
  std::map<std::string, std::string, std::less<>> fields;

  std::optional<std::string> text(std::string_view key) const;
  std::optional<std::uint64_t> number(std::string_view key) const;
  std::optional<std::int64_t> signed_number(std::string_view key) const;
};

// A last line with no newline was cut short, and is dropped.
std::vector<HelperRecord> parse_helper_records(std::string_view output);

}  // namespace rocmcheck
