#include "formats/log/cmake_message.hpp"

#include "util/strings.hpp"

namespace rocmcheck {

bool CMakeMessage::is_heading(std::string_view message) {
  const bool is_cmake = contains(message, "CMake Error") || contains(message, "CMake Warning") ||
                        contains(message, "CMake Deprecation Warning");
  return is_cmake && (message.ends_with(':') || message.starts_with("CMake Error: "));
}

CMakeMessage::CMakeMessage(const LogMessage& heading, std::uint64_t line)
    : text_(heading.text.substr(heading.text.find("CMake "))), line_(line), heading_indent_(heading.indent) {}

bool CMakeMessage::take(const LogMessage& next) {
  constexpr std::size_t most_lines = 40;
  constexpr std::size_t longest_line = 300;
  if (next.text.empty()) {
    return !std::exchange(follows_blank_, true);
  }
  const bool is_indented = next.indent > heading_indent_;
  body_is_indented_ = lines_taken_ == 0 ? is_indented : body_is_indented_;
  // The output of a test compile has lines of its own.
  const bool is_tool_output = next.text.size() > longest_line || starts_afresh(next.text);
  if (++lines_taken_ > most_lines || is_tool_output || (body_is_indented_ && !is_indented)) {
    return false;
  }
  follows_blank_ = false;
  for (const auto word : split_any(next.text)) {
    text_.append(" ").append(word);
  }
  return true;
}

}  // namespace rocmcheck
