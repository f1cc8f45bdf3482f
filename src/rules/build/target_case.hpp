#pragma once

#include "knowledge/torch_releases.hpp"
#include "model/report.hpp"
#include "plan/forecast.hpp"
#include "plan/planner.hpp"
#include "plan/torch_wheels.hpp"

namespace rocmcheck {

// What the rules about one target read, and where they report.
struct TargetCase {
  const Context& context;
  const Preflight& preflight;
  const Plan& plan;
  const PlannedTarget& planned;
  const std::vector<Finding>& installed_faults;  // What `check` says of the installed copy.
  const std::vector<Finding>& wheel_faults;      // The same for a finished wheel that the installer would take.
  Judgement& judgement;

  const Forecast& asked() const { return planned.asked(); }
  const InstallCommand& command() const { return preflight.command; }
  // The one that will be there when the target is installed.
  std::optional<Torch> torch() const { return context.after({plan.torch.step()}).environment.torch; }
  // Whether the command, as it is, leaves a copy that works and that the user did not ask to rebuild.
  bool needs_no_build() const;
  // Whether the command, as it is, builds no GPU code, and so meets none of the faults of a GPU build.
  bool skips_gpu_code() const;

  // These make the target the subject. `add_cured` gives the finding the plan as its fix, under this summary.
  void add(Finding finding) const;
  void add_cured(Finding finding, const std::string& summary) const;
  // For a fault of the command. With bare targets there is none, so it is a note on what a plain install would do.
  void add_avoided(Finding finding, const std::string& summary) const;
};

// The plan that builds a patched copy, as the fix of a fault that could also be mended by hand.
Fix patch_fix(const Plan& plan, const Recipe& recipe, const std::string& by_hand);

// Points to the line of a requirements or lock file, if the target is from one.
Evidence where_asked(const InstallTarget& target, const std::string& text);

// package-no-rocm-support, package-version-mismatch, rocm-too-old, and wheels for something else.
void judge_support(const TargetCase& one);
// pip-skipped-rebuild and stale-build-dir.
void judge_reuse(const TargetCase& one);
// pip-build-isolation, build-requirement-missing, extension-cpu-only and build-out-of-memory.
void judge_build_setup(const TargetCase& one);
// The arch variables and package-arch-unsupported.
void judge_build_targets(const TargetCase& one);
// An install that takes torch or triton from the wrong place.
void judge_torch_replacement(const TargetCase& one);
// The compilers, headers and ROCm components that the advised build needs.
void judge_toolchain(const TargetCase& one);
// What torch's LoadHIP.cmake will not find.
void judge_cmake_search(const TargetCase& one);

// cuda-only-package, the project's own versions of torch and Python, and what is not known of its dependencies.
void judge_dependencies(const Context& context, const Preflight& preflight, const Plan& plan, Judgement& judgement);
Verdict verdict_on_dependency(const Plan& plan, const Dependency& dependency, bool is_set_known);
// dependency-conflict.
void judge_resolution(const Preflight& preflight, Judgement& judgement);
// Says where a target may be newer than its profile, and lowers the errors that rest on the profile to warnings.
void qualify_old_profile(const TargetCase& one);
// Whether that leaves its verdict open.
bool rests_on_old_profile(const Context& context, const Plan& plan, const PlannedTarget& planned);

// What any extension's build needs of the host: a C++ compiler and Python's headers.
void judge_host_tools(const TargetCase& one, const Toolchain& toolchain, Severity weight);

// For a hipcc that finds no C++ standard library.
Finding no_cxx_headers(const Facts& facts, const Toolchain& toolchain, const CompilerAnswer& compiler);

// Of what `check` finds, those that bear on this install. What the command itself cures is left out, and so are the
// faults of installed packages, which matter only to a command that keeps them.
std::vector<Finding> findings_in_scope(const Context& context, const Plan& plan, std::vector<Finding> findings);

// The worst that a gap in ROCm can be for a target: less than an error if it may not compile anything at install time.
Severity weight_of_toolchain(const InstallCommand& command, const PlannedTarget& planned);

// Those that are faults of a target's installed copy.
std::vector<Finding> faults_of_installed(const Context& context, const Forecast& forecast,
                                         std::vector<Finding> findings);

// What goes wrong when the installer fetches it. The finding has no fix.
std::optional<Finding> fault_of_torch_wheel(const Context& context, const Forecast& forecast);

// A wheel is judged as the package that it would become.
std::vector<Finding> faults_of_wheel(const Context& context, const Forecast& forecast);

// Gives the report its verdicts and its install command. Where an error has no cure, the install is known to fail, so
// its command is left out of the advice and taken out of the findings.
void advise_install(const Context& context, const Preflight& preflight, const Plan& plan, Report& report);

// The plan for facts.preflight, given what `check` finds.
Plan plan_install(const Context& context, const std::vector<Finding>& environment);
Plan plan_install(const Context& context);

}  // namespace rocmcheck
