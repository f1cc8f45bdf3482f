#include "rules/rebuild.hpp"

#include "rules/installer.hpp"

namespace rocmcheck {

Fix rebuild_fix(const Context& context, const Package& package) {
  const auto& facts = context.facts;
  Assignments variables;
  if (!facts.targets.archs.empty()) {
    variables.emplace_back("PYTORCH_ROCM_ARCH", join(processors_of(facts.targets.archs), ";"));
  }
  const auto requirement = package.version ? package.name + "==" + package.version->public_text() : package.name;
  const Strings arguments{"--force-reinstall", "--no-deps",  "--no-cache-dir", "--no-build-isolation",
                          "--no-binary",       package.name, requirement};
  return {.summary = "Rebuild it with GPU kernels.",
          .commands = {install_command(facts, arguments, variables)},
          .verify = verify_command(facts, {"--require-hip", package.name})};
}

}  // namespace rocmcheck
