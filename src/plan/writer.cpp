#include "plan/writer.hpp"

namespace rocmcheck {
namespace {

Strings pip_words(const std::string& python, const Step& step) {
  Strings words{python, "-m", "pip"};
  if (step.kind == StepKind::install) {
    words.emplace_back("install");
  } else {
    append(words, step.kind == StepKind::build ? Strings{"wheel", "--no-deps"} : Strings{"uninstall", "-y"});
  }
  append(words, step.words);
  return words;
}

Strings uv_words(const std::string& python, const Step& step) {
  Strings words{"uv", "pip", step.kind == StepKind::uninstall ? "uninstall" : "install", "--python", python};
  append(words, step.words);
  std::ranges::replace(words, std::string("--force-reinstall"), std::string("--reinstall"));
  std::ranges::replace(words, std::string("--no-cache-dir"), std::string("--no-cache"));
  return words;
}

Strings with_rights(const Context& context, const Step& step, Strings words) {
  if (step.kind == StepKind::system && context.facts.machine.is_root != true) {
    words.insert(words.begin(), "sudo");
  }
  return words;
}

std::string variable_command(const Step& step) {
  if (step.unset.empty()) {
    return shell_export(step.variables.front().first, step.variables.front().second);
  }
  Strings words{"unset"};
  append(words, step.unset);
  return shell_command(words);
}

}  // namespace

std::string interpreter_of(const std::optional<Python>& python) {
  return python ? python->executable.value_or("python") : "python";
}

bool uses_uv(const Context& context) {
  const auto& facts = context.facts;
  return facts.project || (facts.preflight && facts.preflight->command.from_uv) ||
         has_only_uv(context.environment.python, context.environment.packages);
}

Strings words_of(const Context& context, const Step& step) {
  const auto python = interpreter_of(context.environment.python);
  if (!includes(std::array{StepKind::install, StepKind::uninstall, StepKind::build}, step.kind)) {
    return step.words;
  }
  return uses_uv(context) ? uv_words(python, step) : pip_words(python, step);
}

std::string command_of(const Context& context, const Step& step) {
  if (step.kind == StepKind::variable && (!step.unset.empty() || !step.variables.empty())) {
    return variable_command(step) + step.tail;
  }
  auto words = step.folder.empty() ? Strings() : Strings{"env", "--chdir=" + step.folder};
  append(words, words_of(context, step));
  if (!step.output.empty()) {
    return shell_command(words) + " | " + shell_command(with_rights(context, step, {"tee", step.output}));
  }
  return shell_command(with_rights(context, step, words), step.variables) + step.tail;
}

void write_commands(Context context, Steps& steps) {
  for (auto& step : steps) {
    if (step.command.empty()) {
      step.command = command_of(context, step);
    }
    context.environment = rocmcheck::apply(std::move(context.environment), step);
  }
}

void write_commands(const Context& context, Fix& fix) {
  write_commands(context, fix.steps);
  fix.commands.clear();
  std::ranges::transform(fix.steps, std::back_inserter(fix.commands), &Step::command);
}

// A recipe runs as root with nobody to ask, and its lines share no shell.
std::optional<Text> recipe_line(const Context& context, Step step, ImageFormat format) {
  const bool is_dockerfile = format == ImageFormat::oci;
  if (step.kind == StepKind::variable) {
    if (!is_dockerfile && step.unset.empty()) {
      return fmt::format("echo {} >>\"$APPTAINER_ENVIRONMENT\"", shell_quote(step.command));
    }
    // ENV takes only a fixed value, and none that a shell works out when the container starts.
    if (step.variables.empty()) {
      return std::nullopt;
    }
    return fmt::format("ENV {}={}", step.variables.front().first, shell_quote(step.variables.front().second));
  }
  if (step.kind == StepKind::system) {
    auto& words = step.words;
    if (words.size() > 2 && includes(std::array{"install", "remove", "-S"}, words[1])) {
      words.insert(words.begin() + 2, words[0] == "pacman" ? "--noconfirm" : "-y");
    }
    step.kind = StepKind::user;
    step.command = command_of(context, step);
  }
  return (is_dockerfile ? "RUN " : "") + step.command;
}

std::string verify_command(const Facts& facts, const Strings& words) {
  return verify_command(facts, words, facts.python);
}

std::string verify_command(const Facts& facts, const Strings& words, const std::optional<Python>& python) {
  return shell_command(own_command(facts, words, python));
}

Strings own_command(const Facts& facts, const Strings& words, const std::optional<Python>& python) {
  const bool names_command = !words.empty() && !words.front().starts_with('-');
  const auto rest = words.begin() + (names_command ? 1 : 0);
  Strings command{"rocmcheck"};
  command.insert(command.end(), words.begin(), rest);
  if (python && !python->prefix.empty()) {
    const bool is_environment = python->kind != PythonKind::system || !python->executable;
    append(command, Strings{"--python", is_environment ? std::string(python->prefix) : interpreter_of(python)});
  }
  if (facts.rocm && facts.rocm->reason == chosen_by_option) {
    append(command, Strings{"--rocm", facts.rocm->path});
  }
  Strings archs;
  for (const auto& target : facts.targets.archs) {
    // A bare name means the GPU in its default modes, which is how most are found.
    const bool is_as_usual = facts.targets.source == TargetSource::gpus && !contains(target.text(), "xnack+");
    add_once(archs, is_as_usual ? target.processor : target.text());
  }
  if (!archs.empty()) {
    append(command, Strings{"--arch", join(archs, ",")});
  }
  command.insert(command.end(), rest, words.end());
  return command;
}

}  // namespace rocmcheck
