#include "model/package_name.hpp"

#include "util/strings.hpp"

namespace rocmcheck {

std::string normal_package_name(std::string_view name) {
  const auto pieces = split_any(name, "-_.");
  return to_lower(join(Strings(pieces.begin(), pieces.end()), "-"));
}

bool is_package_name(std::string_view name) {
  const auto is_allowed = [](char c) { return is_word_character(c) || c == '-' || c == '.'; };
  return !name.empty() && trim(name, "-_.") == name && std::ranges::all_of(name, is_allowed);
}

bool is_triton(std::string_view normal_name) {
  return normal_name == "triton" || normal_name == "triton-rocm" || normal_name.starts_with("pytorch-triton");
}

}  // namespace rocmcheck
