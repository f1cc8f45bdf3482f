#pragma once

#include "support/command.hpp"
#include "support/torch.hpp"

namespace rocmcheck::test {

// A machine with no GPU on which extensions can be built: a real venv with a stand-in torch, and a ROCm folder.
// STAND-IN: that ROCm has Debian's real hipcc and HIP, but its other components are empty headers and CMake files.
class BuildHost {
 public:
  explicit BuildHost(const StandInTorch& torch = {}, const Strings& missing_components = {});

  Venv venv;
  Sandbox work;  // The working folder, and HOME.
  RunOptions options;

  std::string rocm() const { return work.path("rocm"); }

  // `rocmcheck preflight --json --arch gfx90a`. With `preflight_command`, the words are those after `--`.
  Outcome preflight(const Strings& arguments) const;
  Outcome preflight_command(const Strings& words) const;
  // Has a shell split a printed command, and gives it to `rocmcheck SUBCOMMAND --`.
  Outcome pasted_into(const Strings& subcommand, const std::string& command) const;
  Outcome paste(const std::string& command) const;

  // A local git repository with the stand-in for torch-scatter. Returns its git+file URL.
  std::string scatter_repository() const;
  // A folder with the marker files of a profile, and these.
  std::string source_tree(const std::string& profile, const Assignments& files = {}) const;
};

std::string advised_command(const Outcome& outcome);
std::string first_steps(const Outcome& outcome);
std::string outlook_of(const Outcome& outcome, std::string_view target);

}  // namespace rocmcheck::test
