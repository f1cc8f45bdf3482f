#include "cli/command.hpp"

#include "cli/options.hpp"

namespace rocmcheck {
namespace {

std::vector<CommandMaker>& makers() {
  static std::vector<CommandMaker> registered;
  return registered;
}

}  // namespace

std::vector<Option> Command::all_options() const {
  std::vector<Option> all = options;
  for (auto& option : shared_option_table()) {
    if (includes(shared_options, option.name) || includes(universal_options(), option.name)) {
      all.push_back(std::move(option));
    }
  }
  return all;
}

bool register_command(CommandMaker maker) {
  makers().push_back(maker);
  return true;
}

std::vector<Command> all_commands() {
  const Strings order{"check", "preflight", "run", "inspect", "explain", "selftest", "report", "diff", "rules"};
  std::vector<Command> commands;
  for (const auto maker : makers()) {
    commands.push_back(maker());
  }
  std::ranges::sort(commands, {}, [&](const Command& command) { return std::ranges::find(order, command.name); });
  return commands;
}

}  // namespace rocmcheck
