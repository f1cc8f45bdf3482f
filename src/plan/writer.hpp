#pragma once

// Turns steps into commands. Nothing else quotes a step for a shell, or knows how an installer spells it.

#include "plan/context.hpp"

namespace rocmcheck {

std::string interpreter_of(const std::optional<Python>& python);

// In a uv project, after a uv command, and in an environment of uv's that has no pip.
bool uses_uv(const Context& context);

// The program and its arguments, with the installer and the interpreter of the context's environment.
Strings words_of(const Context& context, const Step& step);
std::string command_of(const Context& context, const Step& step);
// Gives each step that has no command yet the one for the environment that the steps before it leave.
void write_commands(Context context, Steps& steps);
void write_commands(const Context& context, Fix& fix);
// A written step as a line of a Dockerfile, or of a definition file's %post. Neither can unset a variable.
std::optional<Text> recipe_line(const Context& context, Step step, ImageFormat format);

// `rocmcheck WORDS` on the same environment and targets. A command's name goes first among the words.
std::string verify_command(const Facts& facts, const Strings& words = {});
std::string verify_command(const Facts& facts, const Strings& words, const std::optional<Python>& python);
// The words of that command.
Strings own_command(const Facts& facts, const Strings& words, const std::optional<Python>& python);

}  // namespace rocmcheck
