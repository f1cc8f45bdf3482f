#pragma once

#include <string>
#include <string_view>

namespace rocmcheck {

enum class Colour : std::uint8_t { bold, red, yellow, cyan, green };

// How text is laid out for a terminal.
struct TextStyle {
  bool coloured = false;
  bool full = false;  // Beside a problem, notes and the summary are shortened unless this is set.
  std::size_t width = 100;
  std::string home;  // Shown as ~.

  std::string paint(Colour colour, std::string_view text) const;
  std::string short_path(std::string_view path) const;

  // These make outside text printable, and end in a newline. Lines after the first are indented as far as `lead`.
  std::string paragraph(std::string_view lead, std::string_view text) const;
  // Breaks between words with backslashes, so that it can still be pasted.
  std::string command(std::string_view lead, std::string_view line) const;
  // "ROCm    6.2.4 in /opt/rocm"
  std::string heading(std::string_view label, std::string_view text) const;
};

}  // namespace rocmcheck
