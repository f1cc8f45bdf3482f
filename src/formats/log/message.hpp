#pragma once

#include <cstdint>
#include <string_view>

namespace rocmcheck {

// A line without the prefixes of CI systems, Docker, Nix, Spack, srun, torchrun, pytest and Markdown.
struct LogMessage {
  std::string_view text;
  std::size_t indent = 0;  // What lay between the last prefix and the text.
};

LogMessage message_of(std::string_view line);

enum class MessageKind : std::uint8_t {
  plain,
  warning,  // A program's warning: what it names did fail, but the program went on.
  aside,    // Quoted source, or a compiler's or CMake's warning or note: nothing failed.
};

MessageKind kind_of(std::string_view message);

// Whether it is the start of something new, and so cannot be the rest of a wrapped line.
bool starts_afresh(std::string_view message);

}  // namespace rocmcheck
