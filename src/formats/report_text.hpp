#pragma once

// Finds reports in text without parsing them: one after another in a stream, or among the prose of an issue.

#include <string_view>

#include "util/strings.hpp"

namespace rocmcheck {

struct ReportSpan {
  std::string_view text;  // Empty if no object starts in the text.
  bool is_whole = false;
  bool may_continue = false;  // It reaches the end of the text, so more input could complete it.
};

// The first JSON object. One that was cut short ends where the next report begins.
ReportSpan find_object(std::string_view text);
bool looks_like_report(std::string_view object);

// The position after the string that opens at `quote`, or npos if it never ends.
std::size_t end_of_json_string(std::string_view text, std::size_t quote);

}  // namespace rocmcheck
