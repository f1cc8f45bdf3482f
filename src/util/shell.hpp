#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "util/strings.hpp"

namespace rocmcheck {

using Assignments = std::vector<std::pair<std::string, std::string>>;

// One shell word that means exactly these bytes, on one printable line.
std::string shell_quote(std::string_view word);
// A line that can be pasted: `NAME=value word word`, with every value and word quoted as needed.
std::string shell_command(const Strings& words, const Assignments& variables = {});
// `export NAME=value`
std::string shell_export(std::string_view name, std::string_view value);
// Cuts a command line at the spaces outside quotes. The words keep their quoting.
Strings quoted_words(std::string_view command);

}  // namespace rocmcheck
