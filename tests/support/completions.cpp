#include "cli/command.hpp"
#include "support/inputs.hpp"
#include "support/manual.hpp"
#include "util/shell.hpp"

namespace rocmcheck::test {
namespace {

bool takes_path(const Option& option) {
  return includes(Strings{"FILE", "REPORT", "PATH", "DIR"}, option.value);
}

std::string zsh_option(const Option& option, const std::string& name) {
  const auto summary = option.help.substr(0, option.help.find(". "));
  auto spec = fmt::format("{}{}[{}]", option.repeats ? "*" : "", name, replace_all(trim(summary, "."), ":", "\\:"));
  if (!option.choices.empty()) {
    spec += fmt::format(": :({})", join(option.choices, " "));
  } else if (option.name == "--ignore") {
    spec += ": :_rocmcheck_ids";
  } else if (!option.value.empty()) {
    spec += takes_path(option) ? ": :_files" : ": : ";
  }
  return "        " + shell_quote(spec) + " \\\n";
}

}  // namespace

std::string bash_completion() {
  Strings names;
  Strings value_cases;
  std::string option_cases;
  for (const auto& command : all_commands()) {
    names.push_back(command.name);
    Strings options{"--help"};
    for (const auto& option : command.all_options()) {
      options.push_back(option.name);
      if (!option.value.empty() && !takes_path(option) && option.name != "--ignore") {
        add_once(value_cases, fmt::format("    {}) words='{}' ;;\n", option.name, join(option.choices, " ")));
      }
    }
    option_cases += fmt::format("    {}) options='{}' ;;\n", command.name, join(options, " "));
  }
  auto script = read_file(source_path("completions/rocmcheck.bash.in"));
  script = replace_all(script, "@COMMANDS@", join(names, " "));
  return replace_all(replace_all(script, "@OPTIONS@\n", option_cases), "@VALUES@\n", join(value_cases, ""));
}

std::string zsh_completion() {
  std::string commands;
  std::string cases;
  for (const auto& command : all_commands()) {
    commands += "  " + shell_quote(command.name + ":" + command.question) + "\n";
    cases += fmt::format("    {})\n      _arguments -S \\\n", command.name);
    for (const auto& option : command.all_options()) {
      cases +=
          zsh_option(option, option.name) + (option.short_name.empty() ? "" : zsh_option(option, option.short_name));
    }
    const auto* operands = command.name == "rules" ? " '1: :_rocmcheck_ids'" : " '*: :_files'";
    cases += fmt::format("        '--help[Show the help]'{}\n      ;;\n", command.operands.empty() ? "" : operands);
  }
  const auto script = read_file(source_path("completions/_rocmcheck.in"));
  return replace_all(replace_all(script, "@COMMANDS@\n", commands), "@OPTIONS@\n", cases);
}

}  // namespace rocmcheck::test
