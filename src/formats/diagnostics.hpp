#pragma once

#include <functional>
#include <optional>

#include "util/strings.hpp"

namespace rocmcheck {

struct FileAndLine {
  std::string file;
  int line = 0;
};

// One error of clang or GCC.
struct Diagnostic {
  struct Macro {
    std::string name;
    std::string file;  // It is defined there.
  };

  std::uint64_t output_line = 0;
  std::string message;
  // Its own place, then those of the macros, templates and includes that led there, the nearest first.
  std::vector<FileAndLine> places;
  std::optional<Macro> macro;  // The one whose expansion has the error.
};

// Reads the first errors in a compiler's output, which must be in English. A warning for whose place and message
// `is_fatal` holds counts as an error.
using WarningTest = std::function<bool(const FileAndLine& place, std::string_view message)>;
std::vector<Diagnostic> parse_diagnostics(std::string_view output, std::size_t most, const WarningTest& is_fatal = {});

}  // namespace rocmcheck
