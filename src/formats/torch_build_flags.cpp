#include "formats/torch_build_flags.hpp"

namespace rocmcheck {
namespace {

void add_quoted_options(Strings& flags, std::string_view line, std::string_view prefix) {
  for (const auto word : split_any(line, "'\"")) {
    if (word.starts_with(prefix) && is_safe_for_hipcc(word)) {
      add_once(flags, word);
    }
  }
}

}  // namespace

bool is_safe_for_hipcc(std::string_view word) {
  return std::ranges::all_of(word, [](char c) { return is_word_character(c) || contains("+-./=:", {&c, 1}); });
}

Strings parse_torch_hip_flags(std::string_view cpp_extension) {
  Strings flags;
  Strings standards;
  bool in_list = false;
  for (const auto whole_line : split_lines(cpp_extension)) {
    const auto line = trim(whole_line.substr(0, whole_line.find('#')));
    const bool is_about_flags = line.starts_with("COMMON_HIP");
    in_list = in_list || (is_about_flags && contains(line, " = ["));
    // Only the definitions count: other options are added for Windows, or choose no code.
    if (in_list || is_about_flags) {
      add_quoted_options(flags, line, "-D");
    }
    in_list = in_list && !line.ends_with(']');
    if (contains(line, "cflags")) {
      add_quoted_options(standards, line, "-std=c++");
    }
  }
  if (!flags.empty() && !standards.empty()) {
    flags.push_back(standards.front());
  }
  return flags;
}

}  // namespace rocmcheck
