#pragma once

#include "model/text.hpp"
#include "model/version.hpp"
#include "util/reflect.hpp"
#include "util/shell.hpp"

namespace rocmcheck {

// What a step changes, which decides whether `rocmcheck fix` may take it.
//   install, uninstall  packages of the judged environment
//   environment         something else in that environment
//   source              a checkout that the plan itself makes
//   patch               a patched copy of a folder, which the plan itself makes
//   build               nothing; it only makes a wheel
//   variable            the user's shell
//   user                the user's own files or session
//   system              the machine, as root
ROCMCHECK_ENUM(StepKind, install, uninstall, environment, source, patch, build, variable, user, system)

struct StepPackage {
  std::string name;
  std::optional<Version> version;  // Known only where the plan pins it.
  ROCMCHECK_FIELDS(name, version)
};

// One thing to do. Its words are plain text, and only the writer turns them into `command`.
struct Step {
  StepKind kind = StepKind::user;
  Strings words;  // For the installer, its arguments in pip's spelling. Otherwise the program and its arguments.
  Assignments variables;
  Strings unset;
  Path folder;       // Where it runs, if that is not the working folder.
  Path output;       // The file that its output is written to.
  std::string tail;  // Shell text of rocmcheck's own, which follows the words.
  Path new_venv;     // The steps after it act on this environment.
  Text subject;      // The package that it is for. Empty when it serves several.
  std::vector<StepPackage> packages;
  Text command;
  ROCMCHECK_FIELDS(kind, subject, packages, command)

  // Steps that do the same are equal, whichever package they serve.
  bool operator==(const Step& other) const;
};

using Steps = std::vector<Step>;

Step install_step(Strings arguments, Assignments variables = {});
Step uninstall_step(Strings names);
Step environment_step(Strings words);
Step export_step(std::string_view name, std::string_view value);
Step unset_step(Strings names);
Step user_step(Strings words, Assignments variables = {});
// For a line with shell syntax or placeholders in it. Outside text may get into it only through shell_quote.
Step shell_step(std::string_view line, StepKind kind = StepKind::user);
Step as_root(Strings words);
Step write_as_root(Strings words, const std::string& file);

}  // namespace rocmcheck
