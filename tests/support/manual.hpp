#pragma once

// Makes the man page and the shell completions from the table of commands. A test keeps the committed files in step.

#include <string>

namespace rocmcheck::test {

std::string man_page();
std::string bash_completion();
std::string zsh_completion();

}  // namespace rocmcheck::test
