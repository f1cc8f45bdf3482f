#include "formats/install/load_hip.hpp"

namespace rocmcheck {

RequiredPackages parse_load_hip(std::string_view text) {
  RequiredPackages packages;
  std::vector<bool> conditions_hold;
  for (const auto line : split_lines(text)) {
    const auto words = split_any(line.substr(0, line.find('#')), " \t()");
    const auto command = words.empty() ? "" : to_lower(words.front());
    if (command == "if") {
      conditions_hold.push_back(words.size() == 2 && (words[1] == "HIP_FOUND" || words[1] == "UNIX"));
    } else if ((command == "else" || command == "elseif") && !conditions_hold.empty()) {
      conditions_hold.back() = false;
    } else if (command == "endif" && !conditions_hold.empty()) {
      conditions_hold.pop_back();
    } else if (command.starts_with("find_package") && words.size() > 2 && includes(words, "REQUIRED")) {
      const auto is_name = std::ranges::all_of(words[1], [](char c) { return is_word_character(c) || c == '-'; });
      if (is_name) {
        add_once(includes(conditions_hold, false) ? packages.guarded : packages.always, std::string(words[1]));
      }
    }
  }
  return packages;
}

}  // namespace rocmcheck
