#pragma once

#include <cstdint>
#include <string>

#include "formats/log/message.hpp"

namespace rocmcheck {

// One error or warning of CMake's, which it prints as a heading and wrapped paragraphs, joined into one line.
class CMakeMessage {
 public:
  static bool is_heading(std::string_view message);

  CMakeMessage(const LogMessage& heading, std::uint64_t line);

  // False if the message ended before this line.
  bool take(const LogMessage& next);
  const std::string& text() const { return text_; }
  std::uint64_t line() const { return line_; }

 private:
  std::string text_;
  std::uint64_t line_;
  std::size_t heading_indent_;
  std::size_t lines_taken_ = 0;
  bool body_is_indented_ = false;  // Pasting often loses the indent.
  bool follows_blank_ = false;
};

}  // namespace rocmcheck
