#include "formats/install/compiler_plan.hpp"

#include "util/paths.hpp"

namespace rocmcheck {
namespace {

// Every word is in double quotes, with a backslash before a quote, a backslash or a dollar sign.
Strings printed_words(std::string_view line) {
  Strings words;
  bool inside = false;
  for (std::size_t i = 0; i < line.size(); ++i) {
    if (line[i] == '"') {
      inside = !inside;
      if (inside) {
        words.emplace_back();
      }
    } else if (inside) {
      i += line[i] == '\\' && i + 1 < line.size() ? 1U : 0U;
      words.back() += line[i];
    }
  }
  return words;
}

void add_include_folders(const Strings& words, Strings& folders) {
  for (std::size_t i = 0; i + 1 < words.size(); ++i) {
    if (words[i].ends_with("-isystem") || words[i] == "-idirafter" || words[i] == "-I") {
      add_once(folders, words[i + 1]);
    }
  }
}

}  // namespace

CompilerPlan parse_compiler_plan(std::string_view output) {
  CompilerPlan plan;
  for (const auto line : split_lines(output)) {
    if (line.starts_with(" \"")) {
      plan.has_commands = true;
      add_include_folders(printed_words(line), plan.include_folders);
    } else if (const auto gcc = split_once(line, "Selected GCC installation: ")) {
      plan.selected_gcc = normal_path(trim(gcc->second));
    } else if (const auto error = split_once(line, "error: ")) {
      add_once(plan.errors, std::string(error->second));
    } else if (!plan.version_line && contains(line, "clang version ")) {
      plan.version_line = line.substr(0, line.find(" ("));
    }
  }
  return plan;
}

}  // namespace rocmcheck
